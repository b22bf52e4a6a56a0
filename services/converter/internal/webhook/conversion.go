package webhook

import (
	"context"
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func conversion(_ context.Context, review *apiextensionsv1.ConversionReview) ([]byte, error) {
	request := review.Request
	if request == nil {
		return nil, errNoRequest
	}
	response := &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range request.Objects {
		converted, err := convert.To(request.DesiredAPIVersion, object.Raw)
		if err != nil {
			response.ConvertedObjects = nil
			response.Result = metav1.Status{
				Status: metav1.StatusFailure, Message: fmt.Sprintf("convert %s: %v", nameOf(object.Raw), err),
			}
			break
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Raw: converted})
	}
	return json.Marshal(apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response})
}

func nameOf(object []byte) string {
	var partial metav1.PartialObjectMetadata
	if json.Unmarshal(object, &partial) != nil {
		return "an object"
	}
	return partial.Kind + " " + kube.RefOf(&partial).String()
}
