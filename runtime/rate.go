package runtime

import (
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// rates holds one token bucket per person, however many tokens they have.
type rates struct {
	mu      sync.Mutex
	buckets map[person]*rate.Limiter
	swept   time.Time
}

type person struct{ tenant, user string }

func (r *rates) take(id Identity, perSecond float64) *Error {
	if perSecond <= 0 {
		return nil
	}
	now, burst, who := time.Now(), int(math.Ceil(2*perSecond)), person{id.Tenant, id.User}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets == nil {
		r.buckets = map[person]*rate.Limiter{}
	}
	if now.Sub(r.swept) > time.Minute {
		r.swept = now
		maps.DeleteFunc(r.buckets, func(_ person, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(burst) })
	}
	if r.buckets[who] == nil {
		r.buckets[who] = rate.NewLimiter(rate.Limit(perSecond), burst)
	}
	if r.buckets[who].AllowN(now, 1) {
		return nil
	}
	return Errorf(RateLimited, "you have passed the rate limit of %v requests a second; wait a moment", perSecond)
}
