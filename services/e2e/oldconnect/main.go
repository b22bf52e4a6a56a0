// Command oldconnect lists buckets with the client for github.com/bufbuild/connect-go.
// It is a program of its own because that module cannot be linked beside connectrpc.com/connect.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/bufbuild/connect-go"

	"github.com/pitcrew/pitcrew/gen/bufbuild/pitcrew/v1/pitcrewv1connect"
	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

func main() {
	client := pitcrewv1connect.NewQueryServiceClient(http.DefaultClient, os.Args[1])
	reply, err := client.ListBuckets(context.Background(),
		connect.NewRequest(&pitcrewv1.ListBucketsRequest{Namespace: os.Args[2]}))
	if err != nil {
		log.Fatal(err)
	}
	for _, bucket := range reply.Msg.GetBuckets() {
		fmt.Println(bucket.GetMetadata().GetName())
	}
}
