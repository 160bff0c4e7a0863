package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
)

// CSV prints items under header, whose words are the column names. A nil cell is empty. A string
// that a spreadsheet would take for a formula gets a leading apostrophe.
func CSV[T any](items []T, header string, row func(T) []any) error {
	records := [][]string{strings.Fields(header)}
	for _, item := range items {
		var record []string
		for _, cell := range row(item) {
			record = append(record, csvCell(cell))
		}
		records = append(records, record)
	}
	return csv.NewWriter(os.Stdout).WriteAll(records)
}

func csvCell(cell any) string {
	switch v := cell.(type) {
	case string:
		if v = Line(v, 1000); v != "" && strings.ContainsRune("=+-@", rune(v[0])) {
			return "'" + v
		}
		return v
	case *float64:
		if v == nil {
			return ""
		}
		return csvCell(*v)
	case float64:
		return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.6f", v), "0"), ".")
	}
	return fmt.Sprint(cell)
}
