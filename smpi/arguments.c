// The module's entry, which takes the escapes out of halolife's arguments.
#include <ctype.h>
#include <stdlib.h>

#undef main

static void unescape(char *text)
{
    for (const char *from = text; (*text = *from); text++, from++) {
        if (*from != '%' || !isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
            continue;
        *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += 2;
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) unescape(argv[i]);
    return halolife_main(argc, argv);
}
