/* Unfinished: it does not compile. */
#include <stdio.h>

int main(void) {
    printf("%d\n", bet);
    return 0;
}
