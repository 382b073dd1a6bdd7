package wire

import (
	"context"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// Tensors cross in memory that the host shares with its plugins, since copying them
// through sockets would cost several percent of an encoder's time. The memory is cut into
// slots, which the host lends. A tensor with no slot, or too large for one, crosses in
// its message. Only the pages that are used take any memory.
const (
	slotFloats = 8 << 20
	slots      = 32
	// sharedVariable tells a plugin that the memory is its first open file after standard error.
	sharedVariable = "EVOKE_SHARED_MEMORY"
)

// A region is the shared memory as one process sees it. Slots are numbered from 1.
type region []float32

func mapRegion(f *os.File) region {
	const readWrite = syscall.PROT_READ | syscall.PROT_WRITE
	data, err := syscall.Mmap(int(f.Fd()), 0, 4*slotFloats*slots, readWrite, syscall.MAP_SHARED)
	if err != nil {
		return nil // and so everything crosses in messages
	}
	return fromBytes[float32](data)
}

// slot returns a slot with no length, or nil if there is no such slot.
func (r region) slot(n int32) []float32 {
	if n < 1 || int(n) > len(r)/slotFloats {
		return nil
	}
	return r[(n-1)*slotFloats : (n-1)*slotFloats : n*slotFloats]
}

// slotOf returns the slot that values starts, or 0.
func (r region) slotOf(values []float32) int32 {
	const size = 4 * slotFloats
	at := uintptr(unsafe.Pointer(unsafe.SliceData(values))) - uintptr(unsafe.Pointer(unsafe.SliceData(r)))
	if at >= uintptr(4*len(r)) || at%size != 0 {
		return 0
	}
	return int32(at/size) + 1
}

// send refers to values if they are in a slot or fit into the one offered, and else holds them.
func (r region) send(values []float32, offered int32) *pb.Tensor {
	if room := r.slot(offered); r.slotOf(values) != offered && len(values) > 0 && len(values) <= cap(room) {
		values = append(room, values...)
	}
	if n := r.slotOf(values); n > 0 && (offered == 0 || n == offered) {
		return &pb.Tensor{Slot: n, Length: int64(len(values))}
	}
	return &pb.Tensor{Values: ToBytes(values)}
}

func (r region) receive(t *pb.Tensor) []float32 {
	if room := r.slot(t.GetSlot()); t.GetLength() > 0 && t.GetLength() <= int64(cap(room)) {
		return room[:t.GetLength()]
	}
	return fromBytes[float32](t.GetValues())
}

// A lender is the host's side of the shared memory.
type lender struct {
	file   *os.File // nil if there is none
	region region
	mu     sync.Mutex
	lent   [slots + 1]bool
}

var shared = sync.OnceValue(func() *lender {
	l := &lender{}
	if f := anonymousFile(); f != nil && f.Truncate(4*slotFloats*slots) == nil {
		l.file, l.region = f, mapRegion(f)
	}
	return l
})

// lend returns the lowest free slot, so that few are ever touched, or 0.
func (l *lender) lend() int32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	for n := int32(1); n <= slots; n++ {
		if !l.lent[n] {
			l.lent[n] = true
			return n
		}
	}
	return 0
}

func (l *lender) takeBack(slots ...int32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range slots {
		l.lent[n] = false
	}
}

type leaseKey struct{}

// A lease holds the slots that the answers to some calls lie in.
type lease struct {
	mu    sync.Mutex
	slots []int32
}

// Lease returns a context in which processes may answer in shared memory. The blocks and
// gradients that they give are then good only until end is called. Without a lease,
// answers are copied through the socket.
func Lease(ctx context.Context) (_ context.Context, end func()) {
	l := &lease{}
	return context.WithValue(ctx, leaseKey{}, l), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if len(l.slots) > 0 {
			shared().takeBack(l.slots...)
			l.slots = nil
		}
	}
}

// offer returns so many slots for the process to answer in. Any of them may be 0.
func (p *Process) offer(ctx context.Context, n int) []int32 {
	offered := make([]int32, n)
	if p.region == nil || ctx.Value(leaseKey{}) == nil {
		return offered
	}
	for i := range offered {
		offered[i] = shared().lend()
	}
	return offered
}

// accept returns the tensors of an answer, and adds the offered slots to the lease.
// After a failed call the process may still write to them, so they wait for its end.
func (p *Process) accept(ctx context.Context, offered []int32, tensors []*pb.Tensor, err error) [][]float32 {
	if err != nil {
		p.abandoned = append(p.abandoned, slices.DeleteFunc(offered, func(n int32) bool { return n == 0 })...)
		return nil
	}
	if l, ok := ctx.Value(leaseKey{}).(*lease); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.slots = append(l.slots, offered...)
	}
	var values [][]float32
	for i, t := range tensors {
		var own []float32
		if t.GetSlot() == 0 || i < len(offered) && t.GetSlot() == offered[i] {
			own = p.region.receive(t)
		}
		values = append(values, own)
	}
	return values
}
