/* Proves the race checker, for `scripts/test --races`. With "racing", two threads write one number at once. With
 * "guarded", OpenMP's barrier keeps them apart, which ThreadSanitizer sees only through Archer. */
#include <omp.h>
#include <string.h>

int main(int argc, char **argv)
{
    int guarded = argc > 1 && strcmp(argv[1], "guarded") == 0;
    volatile int shared = 0;
#pragma omp parallel num_threads(2)
    for (int turn = 0; turn < 1000; turn++) {
        if (!guarded || omp_get_thread_num() == turn % 2)
            shared = shared + 1;
#pragma omp barrier
    }
    return shared == 0;
}
