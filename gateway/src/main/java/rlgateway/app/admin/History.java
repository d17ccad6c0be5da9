package rlgateway.app.admin;

import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import rlgateway.rules.Outcome;

/** Requests a second over the last minutes, so that the status page shows what led up to now. For one thread. */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
final class History {
    private static final int SECONDS = 180;
    private static final int KINDS = Kind.values().length;

    private final Map<String, Track> tracks = new HashMap<>();
    private long samples;

    private static final class Track {
        final int[][] perSecond = new int[KINDS][SECONDS];
        long[] totals = new long[KINDS];
    }

    private static long[] byKind(Map<Outcome, Long> outcomes) {
        long[] totals = new long[KINDS];
        outcomes.forEach((outcome, count) -> totals[Kind.of(outcome).ordinal()] += count);
        return totals;
    }

    /**
     * Call this every second.
     *
     * @param seconds since the last call, which a busy machine delays
     */
    void sample(Map<String, Map<Outcome, Long>> requests, double seconds) {
        tracks.keySet().retainAll(requests.keySet());
        requests.forEach((location, outcomes) -> {
            long[] totals = byKind(outcomes);
            Track track = tracks.get(location);
            if (track == null) {
                track = new Track();
                // A location that a reload brings back has its old counts, which are not this second's.
                track.totals = samples == 0 ? track.totals : totals;
                tracks.put(location, track);
            }
            for (int kind = 0; kind < KINDS; kind++) {
                long more = totals[kind] - track.totals[kind];
                track.perSecond[kind][(int) (samples % SECONDS)] =
                        more <= 0 ? 0 : (int) Math.max(1, Math.round(more / seconds));
            }
            track.totals = totals;
        });
        samples++;
    }

    /** How many requests the location has had in the time that is kept. */
    long volume(String location) {
        Track track = tracks.get(location);
        return track == null
                ? 0
                : Arrays.stream(track.perSecond)
                        .flatMapToInt(Arrays::stream)
                        .asLongStream()
                        .sum();
    }

    /** For each kind, the sums over these locations, oldest first. */
    JsonObject series(Iterable<String> locations) {
        int length = (int) Math.min(samples, SECONDS);
        JsonObject series = new JsonObject();
        for (Kind kind : Kind.values()) {
            int[] sums = new int[length];
            for (String location : locations) {
                Track track = tracks.get(location);
                for (int at = 0; track != null && at < length; at++) {
                    sums[at] += track.perSecond[kind.ordinal()][(int) ((samples - length + at) % SECONDS)];
                }
            }
            series.put(kind.label(), IntStream.of(sums).boxed().toList());
        }
        return series;
    }
}
