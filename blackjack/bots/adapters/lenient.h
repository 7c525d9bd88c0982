/* Read before a strategy. What C89 allowed, and newer compilers refuse, stays a warning. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic warning "-Wreturn-type"
#pragma clang diagnostic warning "-Wincompatible-function-pointer-types"
#elif __GNUC__ >= 14
#pragma GCC diagnostic warning "-Wdeclaration-missing-parameter-type"
#endif

#if defined(__clang__) || __GNUC__ >= 14
#pragma GCC diagnostic warning "-Wimplicit-function-declaration"
#pragma GCC diagnostic warning "-Wimplicit-int"
#pragma GCC diagnostic warning "-Wincompatible-pointer-types"
#pragma GCC diagnostic warning "-Wint-conversion"
#pragma GCC diagnostic warning "-Wreturn-mismatch"
#endif

/* A main that was left in for testing is never called. */
#define main bj_main_of_the_strategy
