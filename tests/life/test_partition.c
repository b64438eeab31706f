#include "life/partition.h"

#include <criterion/criterion.h>

static void check_bands(int64_t rows, const int64_t expected[3])
{
    row_partition table;
    cr_assert(partition_by_speed(&table, rows, 3, (int[]){2, 1, 1}, (double[]){1, 196, 2}, 8));
    for (int rank = 0; rank < 3; rank++)
        cr_assert_eq(range_count(partition_band(&table, rank)), expected[rank], "rank %d", rank);
    partition_free(&table);
}

Test(partition, bands_follow_speed_above_a_least_strip)
{
    check_bands(20032, (int64_t[]){216, 19608, 208});
    check_bands(32, (int64_t[]){16, 8, 8});
}

Test(partition, scarce_rows_follow_threads)
{
    check_bands(12, (int64_t[]){6, 3, 3});
    check_bands(1, (int64_t[]){1, 0, 0});
}
