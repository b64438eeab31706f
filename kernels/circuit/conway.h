// Conway's rule, from longer searches than a run has time for. The gates have no meaning one by
// one. See docs/internals/circuits.md.
#pragma once

#include "kernels/circuit/circuit.h"

// Where the signals of the four columns begin, and those of the pair's gates.
#define A 0
#define B COLUMN_SIGNALS
#define C (2 * COLUMN_SIGNALS)
#define D (3 * COLUMN_SIGNALS)
#define G PAIR_INPUTS
#define TWO(table, a, b)                                                                           \
    {                                                                                              \
        table,                                                                                     \
        {                                                                                          \
            a, b, b                                                                                \
        }                                                                                          \
    }

// clang-format off
static const life_circuit conway_two_inputs = {
    5, 23,
    {TWO(GATE_XOR, 1, 2), TWO(GATE_XOR, 0, 1), TWO(GATE_XOR, 3, 0), TWO(GATE_OR, 3, 4),
     TWO(GATE_XOR, 5, 6)},
    {TWO(GATE_XOR, C + 5, B + 5), TWO(GATE_XOR, A + 5, G + 0), TWO(GATE_OR, B + 1, G + 1),
     TWO(GATE_XOR, B + 5, A + 5), TWO(GATE_OR, G + 3, G + 0), TWO(GATE_OR, G + 4, A + 6),
     TWO(GATE_AND, C + 7, B + 7), TWO(GATE_XOR, G + 5, G + 6), TWO(GATE_AND, G + 2, G + 7),
     TWO(GATE_XOR, B + 7, C + 7), TWO(GATE_XOR, G + 9, A + 7), TWO(GATE_XOR, G + 10, G + 4),
     TWO(GATE_AND_NOT, G + 8, G + 11), TWO(GATE_XOR, D + 5, G + 0), TWO(GATE_OR, C + 1, G + 13),
     TWO(GATE_XOR, B + 5, D + 5), TWO(GATE_OR, G + 15, G + 0), TWO(GATE_OR, G + 16, D + 6),
     TWO(GATE_XOR, G + 17, G + 6), TWO(GATE_AND, G + 14, G + 18), TWO(GATE_XOR, G + 9, D + 7),
     TWO(GATE_XOR, G + 20, G + 16), TWO(GATE_AND_NOT, G + 19, G + 21)},
    {G + 12, G + 22},
};

static const life_circuit conway_select = {
    3, 18,
    {TWO(GATE_XOR, 1, 2), TWO(GATE_XOR, 3, 0), {GATE_SELECT, {3, 0, 1}}},
    {TWO(GATE_XOR, C + 4, B + 4), TWO(GATE_OR, G + 0, B + 4), TWO(GATE_XOR, B + 5, G + 1),
     TWO(GATE_XOR, G + 2, C + 5), TWO(GATE_XOR, A + 5, G + 3), TWO(GATE_XOR, G + 0, A + 4),
     {GATE_SELECT, {G + 5, G + 0, B + 1}}, {GATE_SELECT, {G + 4, A + 4, G + 6}},
     {GATE_SELECT, {B + 5, G + 1, G + 0}}, {GATE_SELECT, {C + 5, G + 2, G + 8}},
     {GATE_SELECT, {G + 9, G + 4, G + 8}}, TWO(GATE_AND_NOT, G + 7, G + 10),
     TWO(GATE_XOR, D + 5, G + 3), TWO(GATE_XOR, G + 0, D + 4),
     {GATE_SELECT, {G + 13, G + 0, C + 1}}, {GATE_SELECT, {G + 12, D + 4, G + 14}},
     {GATE_SELECT, {G + 9, G + 12, G + 8}}, TWO(GATE_AND_NOT, G + 15, G + 16)},
    {G + 11, G + 17},
};

static const life_circuit conway_sha3 = {
    3, 16,
    {TWO(GATE_XOR, 1, 2), TWO(GATE_XOR, 3, 0), {GATE_SELECT, {3, 0, 1}}},
    {{GATE_XOR3, {A + 4, B + 4, C + 4}}, {GATE_XOR_AND_NOT, {B + 5, C + 4, B + 4}},
     TWO(GATE_XOR, B + 4, G + 1), {GATE_SELECT, {G + 2, C + 5, B + 5}},
     {GATE_XOR3, {G + 3, C + 5, G + 2}}, {GATE_XOR_AND_NOT, {G + 4, G + 0, G + 3}},
     {GATE_XOR3, {A + 4, A + 5, G + 5}}, {GATE_SELECT, {G + 0, G + 6, B + 1}},
     {GATE_XOR_AND_NOT, {G + 3, G + 5, A + 5}}, TWO(GATE_AND_NOT, G + 7, G + 8),
     {GATE_XOR3, {D + 4, B + 4, C + 4}}, {GATE_XOR_AND_NOT, {G + 4, G + 10, G + 3}},
     {GATE_XOR3, {D + 4, D + 5, G + 11}}, {GATE_SELECT, {G + 10, G + 12, C + 1}},
     {GATE_XOR_AND_NOT, {G + 3, G + 11, D + 5}}, TWO(GATE_AND_NOT, G + 13, G + 14)},
    {G + 9, G + 15},
};

static const life_circuit conway_any_three = {
    2, 12,
    {{GATE_XOR3, {0, 1, 2}}, {0x8e, {3, 1, 2}}},
    {{0xe8, {C + 4, B + 4, C + 3}}, TWO(GATE_XOR, B + 3, C + 3), {0x86, {G + 0, B + 4, C + 4}},
     {0x14, {G + 2, C + 3, G + 1}}, TWO(GATE_XOR, A + 3, G + 1), TWO(GATE_XOR, D + 3, G + 1),
     {GATE_SELECT, {G + 3, G + 4, G + 2}}, {0xb8, {G + 6, G + 3, D + 3}},
     {0x16, {G + 7, D + 4, G + 0}}, {0xe0, {G + 8, C + 1, G + 5}}, {0x16, {G + 6, A + 4, G + 0}},
     {0xe0, {G + 10, G + 4, B + 1}}},
    {G + 11, G + 9},
};

static const life_circuit conway_dear_three = {
    3, 12,
    {TWO(GATE_XOR, 1, 2), TWO(GATE_XOR, 3, 0), {GATE_SELECT, {3, 0, 1}}},
    {TWO(GATE_XOR, C + 5, B + 5), {0xe8, {B + 5, C + 5, C + 4}}, TWO(GATE_XOR, B + 4, C + 4),
     {0x1e, {G + 0, B + 4, G + 2}}, {0xbc, {A + 5, G + 3, G + 1}}, TWO(GATE_OR, B + 1, G + 4),
     {0xd4, {G + 5, G + 2, A + 4}}, {0x52, {G + 6, G + 1, G + 4}}, {0xbc, {G + 3, D + 5, G + 1}},
     TWO(GATE_OR, C + 1, G + 8), {0xb2, {G + 9, D + 4, G + 2}}, {0x52, {G + 10, G + 1, G + 8}}},
    {G + 7, G + 11},
};
// clang-format on

#undef A
#undef B
#undef C
#undef D
#undef G
#undef TWO
