package rlgateway.app.offline.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** Puts requests into the order of their start, as far as a bounded number held back allows. */
final class Reorder {
    static final int MOST_HELD = 50_000;
    /** A log that goes back in time for this many lines on end is another log, such as an older file after a newer. */
    static final int LINES_OF_ANOTHER_LOG = 1000;

    private static final long MOST_BYTES_HELD = 32 << 20;
    private static final long FAR_BACK_MILLIS = 60_000;

    interface Player {
        void play(Logged request);

        /** What follows has nothing to do with what came before. */
        void startOver();
    }

    private record Straggler(Logged request, long number) {}

    private final Player player;
    /** Most lines come in order, and pass through this queue at no cost. */
    private final Deque<Logged> inOrder = new ArrayDeque<>();

    private final PriorityQueue<Straggler> stragglers = new PriorityQueue<>(
            Comparator.comparingLong((Straggler each) -> each.request().startMillis())
                    .thenComparingLong(Straggler::number));
    private final List<Logged> farBack = new ArrayList<>();
    private long bytesHeld;
    private long numbered;
    private long playedMillis = Long.MIN_VALUE / 2;
    private long late;

    Reorder(Player player) {
        this.player = player;
    }

    /** How many requests came too late for their own time, and were played at a later one. */
    long late() {
        return late;
    }

    void add(Logged request) {
        if (request.startMillis() >= playedMillis - FAR_BACK_MILLIS) {
            farBack.forEach(this::play);
            farBack.clear();
            hold(request);
            return;
        }
        farBack.add(request);
        bytesHeld += request.size();
        if (farBack.size() == LINES_OF_ANOTHER_LOG || bytesHeld > 2 * MOST_BYTES_HELD) {
            startOver();
        }
    }

    void finish() {
        if (!farBack.isEmpty()) {
            startOver();
        }
        drain();
    }

    private void startOver() {
        drain();
        player.startOver();
        playedMillis = Long.MIN_VALUE / 2;
        bytesHeld = 0;
        farBack.forEach(this::hold);
        farBack.clear();
    }

    private void hold(Logged request) {
        if (inOrder.isEmpty() || inOrder.getLast().startMillis() <= request.startMillis()) {
            inOrder.add(request);
        } else {
            stragglers.add(new Straggler(request, numbered++));
        }
        bytesHeld += request.size();
        while (inOrder.size() + stragglers.size() > MOST_HELD || bytesHeld > MOST_BYTES_HELD) {
            play(earliest());
        }
    }

    private void drain() {
        while (!inOrder.isEmpty() || !stragglers.isEmpty()) {
            play(earliest());
        }
    }

    private Logged earliest() {
        Straggler straggler = stragglers.peek();
        return straggler == null
                        || (!inOrder.isEmpty()
                                && inOrder.getFirst().startMillis()
                                        <= straggler.request().startMillis())
                ? inOrder.removeFirst()
                : stragglers.remove().request();
    }

    private void play(Logged request) {
        bytesHeld -= request.size();
        late += request.startMillis() < playedMillis ? 1 : 0;
        playedMillis = Math.max(playedMillis, request.startMillis());
        player.play(request);
    }
}
