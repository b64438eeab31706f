/* The protocol of src/sync, for SPIN, under the names of the C code. One rank is modelled down to
 * single accesses to shared memory. The rest of the job is a far rank with one asset, which takes
 * its steps and its part in the rounds at any moment that the rules allow.
 * Nothing here times out or wakes by itself, so a lost wake-up shows as a deadlock. Pacing, stops
 * and the stall timeout are left out.
 *
 * Set with -D:
 *   ASSETS       of this rank: 1 to 3, with the steps STEP0 to STEP2
 *   FAR_STEP     of the far rank's asset, or 0 for a job of one rank
 *   CORE_STEP, MAX_DELAY, END
 *   SUPERVISED   1 if a supervisor runs the rounds between ranks, 0 if the assets do
 *   CLASSIC      1 for Hakoniwa's rules
 *   CARELESS     1 to sleep without looking again after prepare_wait, which the check must catch */

#define GONE 255
#define FAR ASSETS /* the far asset's index */
#define REACH (MAX_DELAY + CLASSIC * (CORE_STEP - 1))
#define tick_for(minimum) (minimum == GONE -> 0 : (minimum + REACH) / CORE_STEP)
#define needed(i, step) (CLASSIC -> published[i] + 1 : published[i] + step)
#define least(a, b) (a < b -> a : b)

byte published[ASSETS + 1];
byte ticks = REACH / CORE_STEP, far_ticks = REACH / CORE_STEP;
byte running = ASSETS, known_minimum, notify_at;
bool rounds_locked;

/* MPI_Iallreduce: a rank that has completed one round may start the next before the other has. */
chan to_here = [2] of { byte, bool };
chan to_far = [2] of { byte, bool };
byte offered;
bool offered_all_left, round_open, all_left;

#define within(i) (published[i] == GONE || \
    published[i] <= (i == FAR -> far_ticks : ticks) * CORE_STEP && \
    ticks * CORE_STEP - MAX_DELAY <= published[i] && far_ticks * CORE_STEP - MAX_DELAY <= published[i])
#define PROMISE (within(0) && within(1) && within(ASSETS - 1) && within(FAR))

/* event.c. The sleepers have 2 bits in place of 32, so that counts share bits in a short run. */
#define TICKS 0
#define PROGRESS 1
#define ME (1 << _pid)
#define bit_of(count) (1 << (count % 2))
byte sleepers[2];
byte tickets[2];           /* the processes whose ticket is still current */
byte asleep[2], on_bit[2]; /* the kernel's queue: processes by event, and by bit */

inline wake(event, bits) {
    if
    :: sleepers[event] & bits ->
        sleepers[event] = sleepers[event] & ~bits;
        atomic {
            tickets[event] = 0;
            asleep[event] = asleep[event] & ~((bits & 1) * on_bit[0] | (bits >> 1) * on_bit[1])
        }
    :: else
    fi
}

inline prepare_wait(event, count) {
    tickets[event] = tickets[event] | ME;
    sleepers[event] = sleepers[event] | bit_of(count)
}

inline drop_ticket(event) {
    tickets[event] = tickets[event] & ~ME
}

inline sleep(event, count) {
    atomic {
        if
        :: tickets[event] & ME ->
            asleep[event] = asleep[event] | ME;
            on_bit[count % 2] = on_bit[count % 2] | ME;
            (asleep[event] & ME) == 0;
            on_bit[count % 2] = on_bit[count % 2] & ~ME
        :: else
        fi;
        drop_ticket(event)
    }
}

/* Reads one asset at a time, and gives up below `wanted`. */
inline clock_minimum() {
    minimum = published[0];
#if ASSETS > 1
    minimum = (minimum < wanted -> minimum : least(minimum, published[1]));
#endif
#if ASSETS > 2
    minimum = (minimum < wanted -> minimum : least(minimum, published[2]));
#endif
}

inline forget() { /* zeroes dead locals, which would multiply the states */
    minimum = 0;
    wanted = 0
}

inline clock_raise() {
    atomic {
        wanted = tick_for(minimum);
        crossed = (wanted <= ticks -> 0 : (wanted == ticks + 1 -> bit_of(wanted) : 3));
        ticks = (crossed -> wanted : ticks);
        forget();
        assert(PROMISE)
    }
    wake(TICKS, crossed);
    crossed = 0
}

inline rounds_start() {
    atomic { offered_all_left = running == 0; forget() }
    clock_minimum();
    atomic { offered = minimum; to_far ! offered, offered_all_left; round_open = true; forget() }
}

inline await_round_and_apply() {
    atomic {
        to_here ? minimum, all_left;
        minimum = least(minimum, offered);
        all_left = all_left && offered_all_left;
        round_open = false;
        known_minimum = minimum
    }
    clock_raise()
}

inline offer_is_due() { /* the result is minimum >= wanted */
    wanted = least(known_minimum + (MAX_DELAY + 1) / 2, GONE);
    clock_minimum()
}

inline start_round_if_due() {
    if
    :: !round_open && !all_left ->
        offer_is_due();
        if :: minimum >= wanted -> rounds_start() :: else fi
    :: else
    fi
}

inline complete_round() {
    if :: !round_open -> rounds_start() :: else fi;
    await_round_and_apply()
}

inline unlock_rounds() {
    atomic { rounds_locked = false; forget() }
    wake(TICKS, 3)
}

inline advance() {
#if !FAR_STEP
    wanted = ticks * CORE_STEP - (REACH - CORE_STEP);
    clock_minimum();
    if :: minimum >= wanted -> clock_raise() :: else -> forget() fi
#elif SUPERVISED
    if
    :: sleepers[PROGRESS] ->
        wanted = notify_at;
        clock_minimum();
        if :: minimum >= wanted -> forget(); wake(PROGRESS, 3) :: else -> forget() fi
    :: else
    fi
#else
    offer_is_due();
    if
    :: atomic { minimum >= wanted && !rounds_locked -> rounds_locked = true; forget() }
        start_round_if_due();
        unlock_rounds()
    :: else -> forget()
    fi
#endif
}

inline try_to_proceed() {
#if !FAR_STEP
    advance()
#elif SUPERVISED
    skip
#else
    do
    :: atomic { ticks < tick && !rounds_locked -> rounds_locked = true }
        if :: ticks < tick -> complete_round(); start_round_if_due() :: else fi;
        unlock_rounds()
    :: else -> break
    od
#endif
}

/* poll_briefly is left out: its tries are the same as the one after prepare_wait. */
inline clock_wait() {
    tick = (needed(self, step) + CORE_STEP - 1) / CORE_STEP;
    do
    :: ticks >= tick -> break
    :: else ->
#if CARELESS
        try_to_proceed();
        if :: ticks >= tick -> break :: else fi;
        prepare_wait(TICKS, tick);
        sleep(TICKS, tick)
#else
        prepare_wait(TICKS, tick);
        try_to_proceed();
        if :: atomic { ticks >= tick -> drop_ticket(TICKS) } :: else -> sleep(TICKS, tick) fi
#endif
    od
}

inline clock_publish() {
    atomic { published[self] = published[self] + step; tick = 0; assert(PROMISE) }
    if
    :: !FAR_STEP && !CLASSIC && !sleepers[TICKS] /* a quick step leaves the core to others */
    :: true -> advance()
    fi
}

proctype asset(byte self; byte step)
{
    byte tick, minimum, wanted, crossed;
    do
    :: published[self] + step <= END -> clock_wait(); clock_publish()
    :: else -> break
    od;
    published[self] = GONE;
    advance();
    if
    :: atomic { running > 1 -> running-- }
    :: atomic { running == 1 -> running-- }
#if FAR_STEP && SUPERVISED
        wake(PROGRESS, 3)
#elif FAR_STEP
        do /* rounds_finish */
        :: round_open || !all_left -> complete_round()
        :: else -> break
        od
#endif
    fi
}

proctype supervisor()
{
    byte minimum, wanted, crossed;
    do
    :: rounds_start();
        await_round_and_apply();
        if
        :: all_left -> break
        :: !offered_all_left && offered == known_minimum -> /* await_progress */
            notify_at = (offered < GONE -> offered + 1 : notify_at);
            do
            :: prepare_wait(PROGRESS, 1);
                wanted = notify_at;
                clock_minimum();
                if
                :: atomic { minimum > offered || running == 0 -> forget(); drop_ticket(PROGRESS); break }
                :: else -> forget(); sleep(PROGRESS, 1)
                fi
            od
        :: else
        fi
    od
}

/* While the far rank is the slowest, it starts a round only after its time has changed. */
proctype far_rank()
{
    byte mine, outcome;
    bool open, holding, left;
    do
    :: atomic {
        published[FAR] + FAR_STEP <= END && needed(FAR, FAR_STEP) <= far_ticks * CORE_STEP;
        published[FAR] = published[FAR] + FAR_STEP;
        assert(PROMISE)
    }
    :: atomic { published[FAR] != GONE && published[FAR] + FAR_STEP > END -> published[FAR] = GONE }
    :: atomic {
        !open && !(holding && published[FAR] == mine);
        mine = published[FAR];
        to_here ! mine, mine == GONE;
        open = true
    }
    :: atomic {
        open && nempty(to_far);
        to_far ? outcome, left;
        holding = mine <= outcome && mine != GONE;
        outcome = least(outcome, mine);
        far_ticks = (outcome == GONE -> far_ticks : tick_for(outcome));
        outcome = 0;
        open = false;
        assert(PROMISE);
        if :: left && mine == GONE -> break :: else fi
    }
    od
}

init {
    atomic {
        run asset(0, STEP0);
        if :: ASSETS > 1 -> run asset(1, STEP1) :: else fi;
        if :: ASSETS > 2 -> run asset(2, STEP2) :: else fi;
        if :: FAR_STEP -> run far_rank() :: else -> published[FAR] = GONE fi;
        if :: FAR_STEP && SUPERVISED -> run supervisor() :: else fi
    }
}
