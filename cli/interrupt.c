#include "cli/interrupt.h"

#include "base/span.h"

static void *watch(void *self)
{
    struct interrupt_watch *w = self;
    int number = 0;
    sigwait(&w->signals, &number);
    if (number == SIGURG)
        return NULL;
    w->clean_up(w->self);
    pthread_sigmask(SIG_UNBLOCK, &w->signals, NULL);
    raise(number);
    return NULL;
}

sigset_t ending_signals(void)
{
    static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[i]);
    }
    return signals;
}

void interrupt_watch_start(struct interrupt_watch *w)
{
    w->signals = ending_signals();
    sigaddset(&w->signals, SIGURG); /* harmless, so it serves to stop the watch */
    pthread_sigmask(SIG_BLOCK, &w->signals, &w->mask_before);
    w->running = pthread_create(&w->thread, NULL, watch, w) == 0;
    if (!w->running)
        pthread_sigmask(SIG_SETMASK, &w->mask_before, NULL);
}

void interrupt_watch_stop(struct interrupt_watch *w)
{
    if (!w->running)
        return;
    pthread_kill(w->thread, SIGURG);
    pthread_join(w->thread, NULL);
    pthread_sigmask(SIG_SETMASK, &w->mask_before, NULL);
}
