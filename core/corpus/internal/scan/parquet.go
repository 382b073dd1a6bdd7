package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetFile is the outcome of opening a file as Parquet.
type parquetFile struct {
	*parquet.File
	err error
}

// IsParquet reports whether the file starts with Parquet's signature.
func (f *File) IsParquet() bool {
	return f.parquet != nil || f.text == nil && f.startsWith("PAR1\x15")
}

// Metadata returns a value of a Parquet file's metadata, or "".
func (f *File) Metadata(key string) string {
	if !f.IsParquet() || f.openParquet() != nil {
		return ""
	}
	value, _ := f.parquet.Lookup(key)
	return value
}

func (f *File) openParquet() error {
	if f.parquet != nil {
		return f.parquet.err
	}
	f.parquet = &parquetFile{}
	var data io.ReaderAt = f.disk
	size := f.size
	if size == 0 || f.packed { // Parquet is read from its end
		whole, err := io.ReadAll(io.LimitReader(f.raw, MaxBytes+1))
		if err == nil && len(whole) > MaxBytes {
			err = f.Faultf(0, "Parquet of more than %d MiB must be in a file, and not gzipped", MaxBytes>>20)
		}
		if err != nil {
			f.parquet.err = err
			return err
		}
		data, size = bytes.NewReader(whole), int64(len(whole))
	}
	f.parquet.err = f.guarded(0, func() (err error) {
		f.parquet.File, err = parquet.OpenFile(data, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	return f.parquet.err
}

// guarded turns the library's errors into faults, and its panics too: those are how it
// reports some kinds of damage.
func (f *File) guarded(row int, call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = f.Faultf(row, "this Parquet file cannot be read (%v); get it again, or export JSON lines", err)
		}
	}()
	return call()
}

func (f *File) parquetRecords(visit func(Record) error) error {
	if err := f.openParquet(); err != nil {
		return err
	}
	var rows *parquet.GenericReader[any]
	err := f.guarded(0, func() error {
		rows = parquet.NewGenericReader[any](f.parquet.File)
		return nil
	})
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // it was only read
	for number := 1; ; number++ {
		var object bytes.Buffer
		if err := f.guarded(number, func() error { return nextRowAsJSON(rows, &object) }); err != nil {
			return err
		}
		if object.Len() == 0 {
			return nil
		} else if object.Len() > MaxBytes {
			return f.TooLong(number, "row")
		}
		rec, err := parseRecord(f.Path, number, object.String())
		if err != nil {
			return err
		}
		if err := visit(rec); err != nil {
			return err
		}
	}
}

// nextRowAsJSON writes nothing after the last row.
func nextRowAsJSON(rows *parquet.GenericReader[any], out io.Writer) error {
	row := make([]any, 1)
	if n, err := rows.Read(row); n == 0 && errors.Is(err, io.EOF) {
		return nil
	} else if n == 0 {
		return errors.Join(io.ErrUnexpectedEOF, err)
	}
	if cells, ok := row[0].(map[string]any); ok {
		for _, column := range rows.Schema().Fields() {
			cells[column.Name()] = asTime(cells[column.Name()], column.Type().LogicalType())
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(jsonValue(row[0]))
}

// asTime returns a cell of a date or timestamp column in ISO 8601, and any other as it is.
func asTime(cell any, kind *format.LogicalType) any {
	if kind == nil {
		return cell
	}
	switch kind := kind.Value.(type) {
	case *format.DateType:
		if days, ok := cell.(int32); ok {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(days)).Format(time.DateOnly)
		}
	case *format.TimestampType:
		ticks, ok := cell.(int64)
		if !ok {
			return cell
		}
		tick := kind.Unit.Value.Duration()
		perSecond := int64(time.Second / tick)
		moment := time.Unix(ticks/perSecond, ticks%perSecond*int64(tick)).UTC()
		if kind.IsAdjustedToUTC {
			return moment.Format(time.RFC3339Nano)
		}
		return moment.Format("2006-01-02T15:04:05.999999999")
	}
	return cell
}

// jsonValue replaces what JSON cannot hold: NaN and infinity by null, and bytes by their text.
func jsonValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = jsonValue(item)
		}
	case []any:
		for i, item := range v {
			v[i] = jsonValue(item)
		}
	case []byte:
		if utf8.Valid(v) {
			return string(v)
		}
	case float32:
		if jsonValue(float64(v)) == nil {
			return nil
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	}
	return value
}
