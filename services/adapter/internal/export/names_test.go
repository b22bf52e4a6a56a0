package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestAKeyOfAnyIDGetsAValidNameOfItsOwn(t *testing.T) {
	long, taken := strings.Repeat("a", 40), names{}
	assert.Equal(t, "app", taken.choose("App", "GK01"))
	assert.Equal(t, "app-gk02", taken.choose("App", "GK02"))
	for _, id := range []string{"backup_user", "backup.user", "Backup-User-", "________", "........", long + "1", long + "2"} {
		for _, wish := range []string{"", "app"} {
			count := len(taken)
			assert.Empty(t, validation.IsDNS1123Label(taken.choose(wish, id)), id)
			assert.Len(t, taken, count+1, id)
		}
	}
}
