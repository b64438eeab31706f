// A row's digest from its stretches, against the library's XXH3 of the whole row.
#include "life/digest.h"
#include "life/row_digest.h"
#include "tests/support/check_board.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

Test(digest, stretches_give_the_digest_of_the_whole_row)
{
    enum { MOST = 12000 };
    static uint8_t whole[MOST], plain[MOST];
    for (unsigned number = 0; number < 20000; number++) {
        unsigned seed = number;
        // Half of the lengths are within two stripes of a block's end.
        const int64_t bytes =
            number % 2 ? pick(&seed, 1, MOST) : 1024 * pick(&seed, 1, 11) + pick(&seed, -130, 130);
        const int64_t row = number % 7 ? pick(&seed, 0, BOARD_MAX_SIDE - 1) : 0;
        const int padding = (int)pick(&seed, 0, 7), background = pick(&seed, 0, 1) ? 0xff : 0;
        memset(whole, background, bytes);
        memset(plain, 0xa5, bytes);
        row_digest digest;
        digest_begin(&digest, row, 8 * bytes - padding, background, plain);
        for (int64_t at = 0; (at += pick(&seed, 0, 1) * pick(&seed, 0, bytes)) < bytes;) {
            const int64_t first = at;
            for (int64_t end = min64(bytes, at + pick(&seed, 1, 1500)); at < end; at++)
                whole[at] = background ^ (plain[at] = (uint8_t)rand_r(&seed));
            digest_take(&digest, (byte_range){first, at});
        }
        whole[bytes - 1] &= 0xff << padding;
        if (digest_end(&digest) != digest_row(row, whole, bytes)) cr_assert_fail("seed %u", number);
    }
}
