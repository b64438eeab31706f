// Where a strip's work lies, which a back end tells the balance.
#pragma once

enum { PROFILE_PARTS = 16 };

typedef struct {
    float parts[PROFILE_PARTS]; // its live rows in equal parts: what each costs, in dense rows
    float rebuilding;           // what a move costs it, as a multiple of copying all its rows
} strip_profile;
