#include "base/text/number.h"

#include <criterion/criterion.h>
#include <math.h>

#define EXPECT(function, number, expected)                                                         \
    do {                                                                                           \
        const number_words words = function(number);                                               \
        cr_expect_str_eq(words.text, expected, "got %s", words.text);                              \
    } while (0)

Test(number, a_rate_has_the_word_for_its_size)
{
    EXPECT(number_rounded, 0.00001234567, "0.00001235");
    EXPECT(number_rounded, 950, "950");
    EXPECT(number_rounded, 12.5e6, "12.5 million");
    EXPECT(number_rounded, 999.94e9, "999.9 billion");
    EXPECT(number_rounded, 999.96e9, "1 trillion");
    EXPECT(number_rounded, 3.184e13, "31.84 trillion");
    EXPECT(number_rounded, 4.2e16, "42 quadrillion");
    EXPECT(number_rounded, 1.23456e23, "123500 quintillion");
}

Test(number, bytes)
{
    EXPECT(number_of_bytes, 0, "0 bytes");
    EXPECT(number_of_bytes, 999, "999 bytes");
    EXPECT(number_of_bytes, 999.6e6, "1 GB");
    EXPECT(number_of_bytes, 1.254e9, "1.25 GB");
    EXPECT(number_of_bytes, 1.5e24, "1500 ZB");
}

Test(number, exact)
{
    EXPECT(number_exact, 1e-5, "0.00001");
    EXPECT(number_exact, -1e9, "-1000000000");
    EXPECT(number_exact, 0.1 + 0.2, "0.30000000000000004");
    EXPECT(number_exact, 1e-300, "1e-300");
    EXPECT(number_exact, 1e300, "1e+300");
    EXPECT(number_exact, INFINITY, "inf");
    EXPECT(number_exact, NAN, "nan");
}
