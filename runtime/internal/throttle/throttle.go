// Package throttle counts attempts in the store, so that a limit holds across
// replicas and restarts. It may import stores and table.
package throttle

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// A Limit allows so many attempts at one thing in a span of time.
type Limit struct {
	Key string
	Max int
	Per time.Duration
}

// Exceeded is the error of an attempt past a limit.
type Exceeded struct{ Wait time.Duration }

func (e Exceeded) Error() string {
	return fmt.Sprintf("too many attempts; try again in %d min", int(math.Ceil(e.Wait.Minutes())))
}

// SetRetryAfter tells the client when to return if err is [Exceeded], and reports whether it is.
func SetRetryAfter(w http.ResponseWriter, err error) bool {
	exceeded, ok := errors.AsType[Exceeded](err)
	if ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(exceeded.Wait.Seconds())+1))
	}
	return ok
}

func counts(state stores.State) table.Table[int] {
	return table.Table[int]{State: state, Kind: "attempts"}
}

// Take counts one attempt against each limit in turn, and stops at the first
// that is used up.
func Take(ctx context.Context, state stores.State, limits ...Limit) error {
	for _, limit := range limits {
		err := counts(state).Update(ctx, table.Hash(limit.Key), func(row *table.Row[int]) error {
			if row.Version == 0 {
				row.Expires = time.Now().Add(limit.Per)
			}
			row.Value++
			if row.Value > limit.Max {
				return Exceeded{time.Until(row.Expires)}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Refund takes back an attempt that went well. Attempts are counted before they
// are made, so that many at once cannot outrun the count.
func Refund(ctx context.Context, state stores.State, limits ...Limit) {
	for _, limit := range limits {
		// At worst the attempt stays counted until its span ends.
		_ = counts(state).Update(ctx, table.Hash(limit.Key), func(row *table.Row[int]) error {
			if row.Value == 0 {
				return stores.ErrNotFound
			}
			row.Value--
			return nil
		})
	}
}

// Address names where a request comes from. A peer on this machine or its
// private network is taken for a proxy, whose last X-Forwarded-For entry counts.
func Address(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	addr := peer.Addr().Unmap()
	if addr.IsLoopback() || addr.IsPrivate() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			addr = last.Unmap()
		}
	}
	if addr.Is6() {
		const subscriber = 64 // one customer holds a whole network of this size
		return netip.PrefixFrom(addr, subscriber).Masked().String()
	}
	return addr.String()
}
