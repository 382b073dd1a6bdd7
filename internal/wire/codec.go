package wire

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// codec is gRPC's own for protocol buffers, with another pool of memory. gRPC's pool
// gives a block of 50 KiB a megabyte, and clears all of it each time.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	message := v.(proto.Message)
	buffer := buffers.Get(proto.Size(message))
	_, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend((*buffer)[:0], message)
	return mem.BufferSlice{mem.NewBuffer(buffer, &buffers)}, err
}

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	whole := data.MaterializeToBuffer(&buffers)
	defer whole.Free()
	return proto.Unmarshal(whole.ReadOnlyData(), v.(proto.Message))
}

// A pool holds buffers by the power of two that is their capacity.
type pool [bits.UintSize]sync.Pool

var buffers pool

func (p *pool) Get(length int) *[]byte {
	power := bits.Len(uint(length))
	buffer, ok := p[power].Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 1<<power))
	}
	*buffer = (*buffer)[:length]
	return buffer
}

func (p *pool) Put(buffer *[]byte) { p[bits.Len(uint(cap(*buffer)))-1].Put(buffer) }
