#include "cosim/table.h"
#include "tests/support/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

static signal_table read_file(const char *path, bool keep)
{
    signal_table table;
    halolife_error error;
    cr_assert(table_read(&table, path, keep, &error), "%s", error.message);
    return table;
}

static signal_table read_text(const char *text)
{
    return read_file(text_file_create(text).path, true);
}

static uint64_t fingerprint(const char *path)
{
    signal_table table = read_file(path, false);
    const uint64_t found = table.fingerprint;
    cr_expect_null(table.cells);
    table_free(&table);
    return found;
}

static uint64_t fingerprint_text(const char *text)
{
    return fingerprint(text_file_create(text).path);
}

// Of the file, or of its last column.
static void expect_refusal(const char *path, const char *words)
{
    signal_table table;
    halolife_error error = {0};
    const bool read = table_read(&table, path, true, &error);
    const char *cause = read ? table.columns[table.column_count - 1].fault : error.message;
    cr_expect(cause && error.status == HALOLIFE_INVALID && strstr(cause, words), "%s, not: %s",
              words, error.message);
    table_free(&table);
}

static double value_at(const signal_table *table, double time, bool hold)
{
    return table_value(table, table_seek(table, 0, time), 0, time, hold);
}

static const char clean[] = "time,speed [km/h],on\n0,-1.5,1\n0.1,2000,0\n6.6,0.25,1\n";

Test(table, every_form_gives_what_the_clean_file_does)
{
    static const char *const forms[] = {
        "\xef\xbb\xbfTime (s),speed (km/h),on\r\n0,-1.5,TRUE\r\n0.1,2E+03,false\r\n6.6,.25,True",
        "T,speed[km/h],on,\r0,-1.5,1,\r\r,,,\r0.1,+2000.,0,\r6.6,25e-2,1,\r\x1a",
        "sep=;\n;;\ntime;speed [km/h];on\n0;-1,5;1\n0,1;2000;0\n6,6;0,25;1\n",
        "# a \"log, of\n\"# runs; 2\",\ntime [ms]\tspeed [km/h]\ton\n0\t\xe2\x88\x92"
        "1.5\t1\n #\n100\t2000\t0\n6600\t0.25\t1\n",
        " \"time\" ,\"speed\n[km/h]\",\ton\n0,\"-1,5\", 1\xc2\xa0\n\"0,1\",\" 2000 \",0\n"
        "\"6,6\",\xc2\xa0\"0,25\",1\n",
        "time,speed,on\n[ms],km/h,\n0,-1.5,1\n100,2000,0\n6600,0.25,1\n",
    };
    for (size_t i = 0; i < COUNT(forms); i++)
        cr_expect_eq(fingerprint_text(forms[i]), fingerprint_text(clean), "%s", forms[i]);
    cr_expect_eq(fingerprint_text("time(min),a\n0.11,1\n99,1"),
                 fingerprint_text("t,a\n6.6,1\n5940,1"));
    cr_expect_eq(fingerprint_text("t [h],a\n0.07,1"), fingerprint_text("t,a\n252,1"));
    cr_expect_eq(fingerprint_text("t;a\n0;1,234\n0,5;1"), fingerprint_text("t,a\n0,1.234\n.5,1"));
    cr_expect_neq(fingerprint_text("t,a\n0,1"), fingerprint_text("t,a\n0,2"));
    cr_expect_neq(fingerprint_text("t,a\n0,1"), fingerprint_text("t,b\n0,1"));
}

Test(table, gzip)
{
    const text_file file = text_file_create("");
    gzFile packed = gzopen(file.path, "w");
    gzputs(packed, clean);
    gzclose(packed);
    cr_expect_eq(fingerprint(file.path), fingerprint_text(clean));
    cr_assert_eq(truncate(file.path, 40), 0);
    expect_refusal(file.path, "the gzip stream is cut off");
}

// The comment is long enough for a surrogate pair to lie across two buffers.
Test(table, utf16)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        const text_file file = text_file_create(swapped ? "\xfe\xff" : "\xff\xfe");
        FILE *stream = fopen(file.path, "a");
        for (int i = -80003; i < (int)strlen(clean); i++) {
            const int pair = i % 2 ? 0xd83d : 0xde00;
            const int unit = i >= 0 ? clean[i] : i == -1 ? '\n' : i < -80001 ? '#' : pair;
            fputc(swapped ? unit >> 8 : unit, stream);
            fputc(swapped ? unit : unit >> 8, stream);
        }
        fflush(stream);
        cr_expect_eq(fingerprint(file.path), fingerprint_text(clean));
        fputc('1', stream);
        fclose(stream);
        expect_refusal(file.path, "its UTF-16 is damaged or cut off");
    }
}

Test(table, names_and_units)
{
    static const char *const cases[][3] = {
        {"u[1]", "u[1]", ""},
        {"\"a[1,2]\"", "a[1,2]", ""},
        {"der(x)", "der(x)", ""},
        {"der(x) (m/s)", "der(x)", "m/s"},
        {"u[1][m]", "u[1]", "m"},
        {"ratio [1]", "ratio", "1"},
        {"c (J/(kg K))", "c", "J/(kg K)"},
        {"T [\xc2\xb0]", "T", "\xc2\xb0"},
        {"\"a \"\"b\"\"; c\"", "a \"b\"; c", ""},
        {"'-a.x", "-a.x", ""},
        {"'1.5[2]", "1.5[2]", ""},
        {"'a b'", "'a b'", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[64];
        snprintf(text, sizeof text, "t,%s\n0,0", cases[i][0]);
        signal_table table = read_text(text);
        const table_column *column = table.columns;
        cr_expect_str_eq(column->name, cases[i][1]);
        cr_expect_str_eq(column->unit ? column->unit : "", cases[i][2]);
        if (*cases[i][0] != '"') cr_expect_str_eq(column->heading, cases[i][0]);
        table_free(&table);
    }
}

Test(table, a_column_knows_its_extremes)
{
    signal_table table = read_text("time,a,b\n-1,2,0\n\n1,-3,true\n2,2.5,0\n4,0.5,0\n");
    const table_column *a = &table.columns[0], *b = &table.columns[1];
    cr_expect(table.column_count == 2 && table.row_count == 4);
    cr_expect(table.first_time == -1 && table.last_time == 4);
    cr_expect(a->least == -3 && a->least_line == 4 && a->most == 2.5 && a->most_line == 5);
    cr_expect(a->fraction_line == 5 && !a->has_booleans && !b->fraction_line && b->has_booleans);
    table_free(&table);
}

Test(table, a_refusal_names_its_cause)
{
    static const char *const cases[][2] = {
        {"t,a,speed [m/s]\n\n0,1,abc", ": line 3, column 3 (speed): \"abc\" is not a number"},
        {"t,\"a\nb\"\r\n0,0x1p3", "line 3, column 2 (a?b): \"0x1p3\" is not a number"},
        {"t,a\n0,nan", "is not a number"},
        {"t,a\n0,-inf", "is not a number"},
        {"t,a\n0,1e", "is not a number"},
        {"t,a\n0,.", "is not a number"},
        {"t,a\n0,1 234", "is not a number"},
        {"t,a\ntrue,1", "is not a number"},
        {"t,a\n0,1\n#REF!,1", "\"#REF!\" is not a number"},
        {"t,a\n0,1e99999999999", "too large"},
        {"t,a\n0,\n", "column 2 (a): the cell is empty"},
        {"t,a,b\n0,1\n", "the row has 2 cells, and the header has 3"},
        {"t,a,b\n0,1,2\n1,1", "cut off"},
        {"t,a\n0,1,5\n", "a comma within a number"},
        {"t;a\n0;1.234,5", "thousands separators"},
        {"t;a\n0,5;1.234", "has a point, but line 2, column 1 has a comma"},
        {"t,a\n0,\"1,234\"\n1,5", "line 2, column 2 (a): \"1,234\" may have"},
        {"t;a\n0;1.234", "write 1.2340"},
        {"t\ta\n0\t1.234", "write 1.2340"},
        {"t,a\n1,0\n0.5,0", "0.5 is earlier than the time in line 2"},
        {"t,a,b,a [m]\n", "column 4 (a): column 2 has the same name"},
        {"t,a,t,b\n", "column 1 has the same name"},
        {"t,,a\n", "column 2: the column has no name"},
        {"t,\xb0\n", "0xB0 isn't UTF-8"},
        {"t,\xed\xa0\x80\n", "0xED isn't UTF-8"},
        {"t,\"a\n0,1\n", "line 1, column 2: a quote is never closed"},
        {"t,a\n0,\"1\"2", "text after a closing quote"},
        {"t [days],a\n", "the unit \"days\""},
        {"t [s],a\nms,m\n", "is not the header's \"s\""},
        {"date,a\n", "not \"date\""},
        {"0,1\n", "before any header"},
        {"time\n0\n", "no column follows"},
        {"t,a\n", "no rows"},
        {"", "no header"},
        {"PK\3\4", "workbook"},
        {"\177ELF\2", "0x02 isn't text"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(text_file_create(cases[i][0]).path, cases[i][1]);
    expect_refusal("/", "a directory");
    expect_refusal("/dev/zero", "a device");
}

Test(table, the_most_columns)
{
    const text_file file = text_file_create("time");
    FILE *stream = fopen(file.path, "a");
    for (int i = 0; i < 1000000; i++) fprintf(stream, ",c%d", i);
    fputs("\n0", stream);
    for (int i = 0; i < 1000000; i++) fputs(",1", stream);
    fflush(stream);
    fingerprint(file.path);
    fputs(",1", stream);
    fclose(stream);
    expect_refusal(file.path, "over 1,000,000 columns");
}

Test(table, values_between_rows_and_at_a_jump)
{
    signal_table table = read_text("t,a\n1,10\n3,20\n3,99\n3,0.1\n7,0.1\n8,4");
    static const double cases[][3] = {{0, 10, 10},   {1, 10, 10}, {2, 15, 10}, {3, 0.1, 0.1},
                                      {4, 0.1, 0.1}, {8, 4, 4},   {9, 4, 4}};
    for (size_t i = 0; i < COUNT(cases); i++)
        for (int hold = 0; hold < 2; hold++)
            cr_expect_eq(value_at(&table, cases[i][0], hold), cases[i][1 + hold], "case %zu", i);
    table_free(&table);
    table = read_text("t,a\n0,-1e308\n4,1e308");
    cr_expect_eq(value_at(&table, 2, false), 0);
    cr_expect_float_eq(value_at(&table, 3.875, false), 0.9375e308, 1e293);
    table_free(&table);
}

// Returns what strtod makes of it.
static double print_random_number(FILE *stream, unsigned *seed, char mark)
{
    char text[64];
    const int range = rand_r(seed) % 2 ? 100 : 2080;
    const double fraction = (rand_r(seed) - RAND_MAX / 2.0) / RAND_MAX;
    const double number = ldexp(fraction, rand_r(seed) % range - range / 2 - 20);
    snprintf(text, sizeof text, "%#.*g", 1 + rand_r(seed) % 25, number);
    const double wanted = strtod(text, NULL);
    *strchr(text, '.') = mark;
    fprintf(stream, rand_r(seed) % 4 ? "%s" : " \"%s\" ", text);
    return wanted;
}

Test(table, random_tables_are_read_as_strtod_reads_them)
{
    enum { ROWS = 5000 };
    static double wanted[ROWS];
    for (unsigned round = 0, seed = 1; round < 18; round++) {
        const char separator = ",;\t"[round % 3], mark = round % 3 && round % 2 ? ',' : '.';
        const char *end = (const char *[]){"\n", "\r\n", "\r"}[round / 6];
        const text_file file = text_file_create("time [ms]");
        FILE *stream = fopen(file.path, "a");
        fprintf(stream, "%ca", separator);
        for (int i = 0; i < ROWS; i++) {
            fprintf(stream, "%s%s%d%c", end, rand_r(&seed) % 9 ? "" : end, i, separator);
            wanted[i] = print_random_number(stream, &seed, mark);
        }
        fclose(stream);
        signal_table table = read_file(file.path, true);
        cr_assert_eq(table.fingerprint, fingerprint(file.path));
        for (int64_t i = 0, row = 0; i + 1 < ROWS; i++) {
            const double time = (double)i / 1000;
            row = table_seek(&table, row, time);
            cr_assert(row == i && table_value(&table, row, 0, time, false) == wanted[i]);
            const double between = table_value(&table, row, 0, time + 0.0009, false);
            cr_assert(between >= fmin(wanted[i], wanted[i + 1]) &&
                      between <= fmax(wanted[i], wanted[i + 1]));
        }
        table_free(&table);
    }
}
