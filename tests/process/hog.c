/* Takes too much of what its first argument names, but always a bounded amount, and then waits. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *wait_a_while(void *unused) {
    sleep(20);
    return unused;
}

int main(int argc, char **argv) {
    const char *what = argv[1];
    if (!strcmp(what, "memory"))
        for (int mib = 0; mib < 200; mib++) {
            char *volatile block = malloc(1 << 20);
            memset(block, 1, 1 << 20);
        }
    if (!strcmp(what, "leak"))
        for (int blocks = 0; blocks < 1100; blocks++)
            *(volatile char *)malloc(64 << 20) = 1;
    if (!strcmp(what, "file")) {
        char path[4096];
        snprintf(path, sizeof path, "%s/big", getenv("TMPDIR"));
        FILE *file = fopen(path, "w");
        for (int i = 0; i < 3 << 20; i++)
            fputc('x', file);
    }
    if (!strcmp(what, "threads")) {
        pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 17);
        for (int i = 0; i < 520; i++)
            pthread_create(&(pthread_t){0}, &small, wait_a_while, NULL);
    }
    if (!strcmp(what, "forks") || !strcmp(what, "sessions"))
        for (int doublings = 0; doublings < 8; doublings++)
            if (!fork() && !strcmp(what, "sessions"))
                setsid();
    if (!strcmp(what, "daemons"))
        for (int i = 0; i < 200; i++) {
            if (!fork()) {
                setsid();
                if (fork())
                    return 0;
                break;
            }
            wait(NULL);
        }
    wait_a_while(NULL);
}
