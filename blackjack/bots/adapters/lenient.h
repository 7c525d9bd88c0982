/* Included before a strategy. Old C that newer compilers refuse gets only a warning. */
#if !defined(__clang__) && __GNUC__ >= 14
#pragma GCC diagnostic warning "-Wdeclaration-missing-parameter-type"
#pragma GCC diagnostic warning "-Wreturn-mismatch"
#endif

/* A main that was left in for testing is never called. */
#define main bj_main_of_the_strategy
