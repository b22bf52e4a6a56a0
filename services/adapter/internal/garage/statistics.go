package garage

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strconv"
)

// statistics is a node's answer to GetNodeStatistics. Before Garage 2.3 it holds only text.
type statistics struct {
	Freeform string `json:"freeform"`
	Tables   []struct {
		Name  string `json:"tableName"`
		Items int64  `json:"items"`
	} `json:"tableStats"`
}

var (
	noBlocks   = regexp.MustCompile(`number of RC entries:\s+0\s`)
	emptyQueue = regexp.MustCompile(`resync queue length:\s+0\s`)
	tableRow   = regexp.MustCompile(`(?m)^\s+([a-z0-9_]+)\s+(\d+)\s+\d+\s+\d+\s`)
)

func (c *Client) statistics(ctx context.Context, node string) (statistics, error) {
	const call = "GetNodeStatistics"
	reply, err := onNodes[statistics](ctx, c, http.MethodGet, call, node, nil)
	if err != nil {
		return statistics{}, err
	}
	for _, answer := range reply.Success {
		return answer, nil
	}
	return statistics{}, &Error{Call: call, Status: http.StatusOK, Message: scrub(reply.Err().Error(), request{})}
}

// HoldsNoBlocks reports whether a node says that it has handed on and deleted every block. Garage tells that only in
// free text, and text that is not understood counts as no.
func (c *Client) HoldsNoBlocks(ctx context.Context, id string) (bool, error) {
	answer, err := c.statistics(ctx, id)
	return noBlocks.MatchString(answer.Freeform) && emptyQueue.MatchString(answer.Freeform), err
}

// TableSizes returns the number of rows in each table of one node, such as ThisNode. Deleted rows count too.
func (c *Client) TableSizes(ctx context.Context, node string) (map[string]int64, error) {
	answer, err := c.statistics(ctx, node)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, row := range tableRow.FindAllStringSubmatch(answer.Freeform, -1) {
		sizes[row[1]], _ = strconv.ParseInt(row[2], 10, 64) // The pattern admits only digits.
	}
	for _, table := range answer.Tables {
		sizes[table.Name] = table.Items
	}
	if len(sizes) == 0 {
		return nil, errors.New("GetNodeStatistics names no table")
	}
	return sizes, nil
}
