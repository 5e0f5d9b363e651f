package cgo

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStructsMirrorTheHeader(t *testing.T) {
	require.Len(t, ops, len(Names()))
	require.NotContains(t, Names(), "")
	for ours, op := range ops {
		assertMirrors(t, op.name, ours, op.mirror)
	}
}

func assertMirrors(t *testing.T, path string, ours, theirs reflect.Type) {
	t.Helper()
	require.Equal(t, theirs.Kind(), ours.Kind(), path)
	assert.Equal(t, theirs.Size(), ours.Size(), path)
	if ours.Kind() == reflect.Array {
		assertMirrors(t, path, ours.Elem(), theirs.Elem())
	}
	if ours.Kind() != reflect.Struct {
		return
	}
	var fields []reflect.StructField
	for field := range theirs.Fields() {
		if field.Name != "_" { // padding
			fields = append(fields, field)
		}
	}
	require.Len(t, fields, ours.NumField(), path)
	for i, field := range fields {
		path := path + "." + field.Name
		assert.Equal(t, strings.ReplaceAll(field.Name, "_", ""), strings.ToLower(ours.Field(i).Name), path)
		assert.Equal(t, field.Offset, ours.Field(i).Offset, path)
		assertMirrors(t, path, ours.Field(i).Type, field.Type)
	}
}
