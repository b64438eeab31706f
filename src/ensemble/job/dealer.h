// Deals chunks out to the ranks as they need them, and tells them all when one must stop.
//
// Rank 0 holds the count of the chunks that are gone. Another rank asks it for as many as it has
// lately finished, before it runs out, and reports its progress in the same message. So a rank
// sends about ten messages a second, however short a chunk is, and no result passes through rank 0.
#pragma once

#include "base/mpi/ranks.h"
#include "ensemble/workers.h"

typedef struct chunk_dealer chunk_dealer;

// Collective. Deals the chunks from `first` on. NULL on all ranks if it fails.
chunk_dealer *dealer_create(MPI_Comm comm, const chunk_layout *layout, int64_t first, int threads,
                            halolife_error *error);

// Any thread may call these two.
take_outcome dealer_take(chunk_dealer *dealer, int thread, int64_t *chunk);
void dealer_note_finished(chunk_dealer *dealer, const soup_chunk *chunk);

// The rest is for the one thread that calls MPI.

// Sends and answers messages, without waiting. False once any rank has asked to `stop`.
bool dealer_poll(chunk_dealer *dealer, bool stop);

// Once this rank's threads have ended. Rank 0 must then poll until the others have left too.
void dealer_leave(chunk_dealer *dealer, bool stop);
bool dealer_has_others(const chunk_dealer *dealer);

// On rank 0: the soups that the job has finished, as far as it has heard, and the messages so far.
soup_amount dealer_count_done(chunk_dealer *dealer);
int64_t dealer_count_requests(const chunk_dealer *dealer);

void dealer_destroy(chunk_dealer *dealer); // collective
