#include "base/integer.h"
#include "base/text/duration.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static duration_fraction read_time(const char *text, duration_kind kind)
{
    duration_fraction time;
    halolife_error error;
    cr_assert(duration_read("it", text, kind, &time, &error), "%s", error.message);
    return time;
}

Test(duration, times_as_people_type_them)
{
    static const char *const cases[][2] = {
        {"10ms", "10ms"},
        {" 10 ms ", "10ms"},
        {"10\u00a0ms", "10ms"},
        {"1e-2s", "10ms"},
        {"1E+3 us", "1ms"},
        {".5s", "500ms"},
        {"500\u00b5s", "500us"},
        {"500\u03bcs", "500us"},
        {"2min", "120s"},
        {"2m", "120s"},
        {"1.5d", "129600s"},
        {"1/30s", "1/30s"},
        {"1 / 29.97 s", "100/2997s"},
        {"30Hz", "1/30s"},
        {"44.1kHz", "1/44100s"},
        {"0.0078125s", "7812500ns"},
        {"0.0333333s", "33333300ns"},
        {"0.033333333333333333s", "1/30s"},
        {"0.0166666666666667s", "1/60s"},
        {"0.30000000000000004s", "300ms"},
        {"0.1000000000000000055511151231257827s", "100ms"},
        {"999999999999.999999s", "999999999999999999us"},
        {"1e-18s", "1/1000000000000000000s"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const duration_words words = duration_text(read_time(cases[i][0], DURATION_PERIOD));
        cr_expect(strcmp(words.text, cases[i][1]) == 0, "%s gave %s", cases[i][0], words.text);
    }
    cr_expect(read_time("-1/3s", DURATION_SIGNED).count == -1);
}

Test(duration, refusals)
{
    static const char *const cases[] = {"",     "10",    "ms",     "1,5s",     "1.2.3s", "1/0s",
                                        "1es",  "-1s",   "0s",     "0Hz",      "0x10s",  "infs",
                                        "1s 2", "1e13s", "1e-19s", "1e99999s", "1Ms",    "1/s"};
    duration_fraction time;
    halolife_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(!duration_read("it", cases[i], DURATION_PERIOD, &time, &error), "%s", cases[i]);
    cr_expect(!duration_read("it", "30Hz", DURATION_POSITIVE, &time, &error));
}

Test(duration, a_fraction_comes_back_from_its_text_and_from_its_double)
{
    unsigned seed = 1;
    for (int i = 0; i < 20000; i++) {
        const int64_t count = 1 + rand_r(&seed) % 5000, per = 1 + rand_r(&seed) % 100000;
        char printed[64];
        snprintf(printed, sizeof printed, "%.17gs", (double)count / (double)per);
        const duration_words words = duration_text((duration_fraction){count, per});
        for (int form = 0; form < 2; form++) {
            const duration_fraction time = read_time(form ? printed : words.text, DURATION_SIGNED);
            cr_assert(time.count * per == count * time.per && gcd64(time.count, time.per) == 1,
                      "%s or %s", words.text, printed);
        }
    }
}
