// Package format writes sizes and rights for people, in the same way in statuses, history and the command line.
package format

import (
	"cmp"
	"fmt"
	"strings"
)

// Size returns a size such as "12 B" or "1.5 GiB".
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGTPE"[unit])
}

// Rights returns rights as one word, such as "read,write" or "none".
func Rights(read, write, owner bool) string {
	var names []string
	for i, has := range []bool{read, write, owner} {
		if has {
			names = append(names, []string{"read", "write", "owner"}[i])
		}
	}
	return cmp.Or(strings.Join(names, ","), "none")
}
