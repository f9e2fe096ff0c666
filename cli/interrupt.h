/* Ctrl-C and its kin, handled on a thread of their own so that they work while every other thread waits for input. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

struct interrupt_watch {
    void (*clean_up)(void *self); /* runs beside the other threads; the process then ends by the signal */
    void *self;
    sigset_t signals, mask_before;
    pthread_t thread;
    bool running;
};

/* SIGINT, SIGTERM and SIGHUP, but for those that are ignored, as under nohup. */
sigset_t ending_signals(void);

/* Call before any other thread is started. */
void interrupt_watch_start(struct interrupt_watch *w);
void interrupt_watch_stop(struct interrupt_watch *w);
