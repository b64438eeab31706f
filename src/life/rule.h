// Life-like rules and their names.
#pragma once

#include <halolife/error.h>
#include <stdbool.h>
#include <stdint.h>

// Bit n says what happens with n live neighbours. Bit 0 of birth is never set.
typedef struct {
    uint16_t birth, survival;
} life_rule;

#define RULE_CONWAY ((life_rule){.birth = 1 << 3, .survival = 1 << 2 | 1 << 3})

static inline bool rule_is_conway(life_rule rule)
{
    return rule.birth == RULE_CONWAY.birth && rule.survival == RULE_CONWAY.survival;
}

enum { RULE_NAME_SIZE = sizeof "B12345678/S012345678" };

// Reads any of Golly's spellings, without a grid suffix. Other kinds of rule are refused by name.
bool rule_parse(const char *text, life_rule *rule, halolife_error *error);

// The canonical name, such as B3/S23.
void rule_name(life_rule rule, char name[RULE_NAME_SIZE]);
