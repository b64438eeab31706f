/* The protocol of src/sync/ports, for SPIN. Asset i reads the output of asset i - 1, in a loop.
 * The clock is reduced to the rule that clock.pml proves, and each asset's core may be stale by any
 * amount. A wait is a plain guard, since clock.pml covers the sleeping and waking.
 * A slot holds the number of its sample. The job is run up to PAUSE, and then started again.
 *
 * Set with -D:
 *   ASSETS       2 or 3, with the steps STEP0 to STEP2, and DELAY0 to DELAY2 on their inputs
 *   CORE_STEP, MAX_DELAY, PAUSE, END
 *   FAR          1 if each asset has a rank of its own, so that samples use the transport
 *   FINISH       the time at which asset 0 finishes, or 0 for never
 *   STOPS        1 if the first run may be stopped at any moment
 *   CLASSIC      1 for Hakoniwa's rules
 *   SHORT        1 for rings with one slot less, which the check must catch
 *   UNFLUSHED    1 for rounds that don't wait for the transport, likewise */

#define GONE 255
#define CLOSED 255
#define TORN 254 /* a slot while it is written */
#define MOST_SLOTS 12
#define least(a, b) ((a) < (b) -> (a) : (b))
#define most(a, b) ((a) > (b) -> (a) : (b))
#define step(i) (i == 0 -> STEP0 : (i == 1 -> STEP1 : STEP2))
#define delay(i) (i == 0 -> DELAY0 : (i == 1 -> DELAY1 : DELAY2))
#define REACH (MAX_DELAY + CLASSIC * (CORE_STEP - 1))

/* Ring i has the samples of asset i, and ring ASSETS + i their copy on the reader's rank. */
typedef sample_ring { byte added = 1; byte final; byte slots; byte slot[MOST_SLOTS] }
sample_ring ring[2 * ASSETS];
byte sent[ASSETS];

byte time[ASSETS], published[ASSETS];
byte offered[ASSETS]; /* each asset's time as the rounds last reported it */
byte until = PAUSE, running = ASSETS, stopped;

#define minimum_of(times) least(least(times[0], times[1]), times[ASSETS - 1])
#if FAR
#define MINIMUM minimum_of(offered)
#else
#define MINIMUM minimum_of(published)
#endif
#define CORE ((MINIMUM + REACH) / CORE_STEP * CORE_STEP)
#define count_of(r) (ring[r].added == CLOSED -> ring[r].final : ring[r].added)

inline ring_add(r, number) {
    ring[r].slot[ring[r].added % ring[r].slots] = TORN;
    atomic { ring[r].slot[ring[r].added % ring[r].slots] = number; ring[r].added++ }
}

inline ring_close(r) {
    atomic { ring[r].final = ring[r].added; ring[r].added = CLOSED }
}

/* The copy of a sample may come at any time after the wait for it, and must find that sample. */
proctype asset(byte self; byte source)
{
    byte sample;
    do
    :: atomic {
        time[self] + step(self) <= until && ring[self].added != CLOSED && !stopped &&
        (CLASSIC -> time[self] + 1 : time[self] + step(self)) <= CORE;
        sample = most(time[self] - delay(self), 0) / step(source % ASSETS)
    }
        if
        :: atomic { ring[source].added > sample -> sample = least(sample, count_of(source) - 1) }
            atomic { assert(ring[source].slot[sample % ring[source].slots] == sample); sample = 0 }
            ring_add(self, ring[self].added);
            atomic { time[self] = time[self] + step(self); published[self] = time[self] }
            if :: self == 0 && time[self] == FINISH -> ring_close(self) :: else fi
        :: atomic { ring[source].added <= sample && stopped -> sample = 0 }
        fi
    :: atomic {
        time[self] + step(self) > until || ring[self].added == CLOSED || stopped;
        published[self] = (stopped -> published[self] : GONE);
        running--;
        break
    }
    od
}

/* The sending end: it packs samples, and reports a time only after that time's samples have left. */
chan wire[ASSETS] = [1] of { byte };

proctype transport(byte i)
{
end:do
    :: atomic {
        sent[i] < count_of(i) && nfull(wire[i]);
        assert(ring[i].slot[sent[i] % ring[i].slots] == sent[i]);
        wire[i] ! sent[i];
        sent[i]++
    }
    :: atomic { sent[i] == ring[i].final && ring[i].added == CLOSED && nfull(wire[i]) ->
        wire[i] ! CLOSED; sent[i] = CLOSED }
    :: atomic {
        offered[i] != published[i] && (UNFLUSHED || sent[i] > time[i] / step(i));
        offered[i] = published[i]
    }
    od
}

proctype receiver(byte i)
{
    byte number;
end:do
    :: wire[i] ? number;
        if :: number == CLOSED -> ring_close(ASSETS + i) :: else -> ring_add(ASSETS + i, number) fi;
        number = 0
    od
}

#define lead(w, r) (CLASSIC -> most(MAX_DELAY + CORE_STEP + step(w), step(r)) : MAX_DELAY)
#define ports_slots(w, r, late) ((lead(w, r) + late + step(w) - 1) / step(w) + 1 - SHORT)
#define drained(i) (!FAR || sent[i] >= count_of(i))

inline launch() {
    for (i : 0 .. ASSETS - 1) {
        published[i] = (ring[i].added == CLOSED -> GONE : time[i]);
        offered[i] = published[i];
        run asset(i, (i + ASSETS - 1) % ASSETS + FAR * ASSETS)
    }
}

init {
    byte i, reader;
    atomic {
        for (i : 0 .. ASSETS - 1) {
            reader = (i + 1) % ASSETS;
            ring[i].slots = ports_slots(i, reader, (1 - FAR) * delay(reader));
            ring[ASSETS + i].slots = ports_slots(i, reader, delay(reader));
            assert(ring[ASSETS + i].slots <= MOST_SLOTS);
            ring[ASSETS + i].added = 0;
            if :: FAR -> run transport(i); run receiver(i) :: else fi
        }
        launch()
    }
    if :: STOPS -> stopped = true :: true fi;
    atomic {
        running == 0 && drained(0) && drained(1) && drained(ASSETS - 1);
        stopped = false;
        until = END;
        running = ASSETS;
        launch()
    }
    running == 0
}
