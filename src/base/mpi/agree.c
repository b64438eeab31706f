// Later releases must keep these messages up to the version check, so that it works between them.
#include "base/mpi/agree.h"

#include "base/text/number.h"

#include <halolife/version.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static uint64_t chain(uint64_t before, uint64_t hash)
{
    return XXH3_64bits_withSeed(&hash, sizeof hash, before);
}

setting_value agree_text(const char *text)
{
    if (!text) return (setting_value){.text = "none"};
    setting_value value = {XXH3_64bits(text, strlen(text))};
    snprintf(value.text, sizeof value.text, "%s", text);
    return value;
}

setting_value agree_flag(bool on)
{
    return agree_text(on ? "it on" : "it off");
}

setting_value agree_integer(int64_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, number);
    return agree_text(text);
}

setting_value agree_unsigned(uint64_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return agree_text(text);
}

setting_value agree_real(double number)
{
    return agree_text(number_exact(number).text);
}

void agree_append(setting_value *list, setting_value item)
{
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? "," : "", item.text);
    list->hash = chain(list->hash, item.hash);
}

static bool matches_rank_0(MPI_Comm comm, const shared_setting *mine, halolife_error *error)
{
    setting_value first = mine->value;
    ranks_broadcast(comm, &first, sizeof first, 0);
    bool same = first.hash == mine->value.hash ||
                error_invalid(error, "the ranks differ in %s: rank 0 has %s, and rank %d has %s",
                              mine->name, first.text, ranks_own(comm), mine->value.text);
    return error_agree(comm, same, error);
}

bool agree_on(MPI_Comm comm, const shared_setting *settings, int count, halolife_error *error)
{
    const shared_setting version = {"their version of halolife", agree_text(halolife_version())};
    uint64_t hash = version.value.hash;
    for (int i = 0; i < count; i++) hash = chain(hash, settings[i].value.hash);
    // The hashes are equal unless some bit is 1 on one rank and 0 on another.
    uint64_t ones_and_zeros[] = {hash, ~hash};
    ranks_reduce(comm, ones_and_zeros, 2, MPI_UINT64_T, MPI_BOR);
    if ((ones_and_zeros[0] & ones_and_zeros[1]) == 0) return true;

    bool same = matches_rank_0(comm, &version, error);
    for (int i = 0; same && i < count; i++) same = matches_rank_0(comm, &settings[i], error);
    return same;
}
