package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.app.offline.Simulator;
import rlgateway.rules.Request;
import rlgateway.rules.settings.Configuration;

/** Takes the lines of a log, and gives the report. */
final class Replay implements Reorder.Player {
    private final Configuration configuration;
    private final LineFields fields;
    private final MissingFields missing;
    private final Reorder reorder = new Reorder(this);
    private final Tally tally = new Tally();
    private final PeakUse peaks = new PeakUse();
    private final SecondThread secondThread = new SecondThread();
    private @Nullable Stretch stretch;
    private long skipped;
    private long stretches;
    private long evictions;

    /** Lines whose times follow on each other, and the state that they have built up. */
    private record Stretch(long startMillis, Simulator gateway, Demand demand) {}

    /** @param hostGiven whether the operator vouches for {@code defaultHost} */
    Replay(Configuration configuration, String defaultHost, boolean hostGiven) {
        this.configuration = configuration;
        this.fields = new LineFields(defaultHost);
        this.missing = new MissingFields(fields, hostGiven);
    }

    void add(String line) {
        fields.clear();
        if (line.startsWith("{")) {
            JsonLine.read(line, fields);
        } else {
            CombinedLine.read(line, fields);
        }
        Logged request = fields.request(line.length());
        if (request == null) {
            skipped++;
        } else {
            reorder.add(request);
        }
    }

    @Override
    public void play(Logged logged) {
        if (stretch == null) {
            Simulator gateway = new Simulator(configuration, missing::checkAccess, false);
            stretch = new Stretch(logged.startMillis(), gateway, new Demand(secondThread, peaks));
            stretches++;
        }
        Stretch now = stretch;
        now.gateway().clock().advanceTo(TimeUnit.MILLISECONDS.toNanos(logged.startMillis() - now.startMillis()));
        Request request =
                now.gateway().start(logged.visit(), logged.answer(), result -> tally.add(logged.startMillis(), result));
        if (request != null) {
            now.demand().add(request, logged, now.gateway().clock().nanos());
        }
    }

    @Override
    public void startOver() {
        Stretch ending = stretch;
        if (ending != null) {
            ending.gateway().clock().runUntilIdle();
            evictions += ending.gateway().statistics().evictions();
            stretch = null;
        }
    }

    JsonObject finish() {
        reorder.finish();
        startOver();
        secondThread.await();
        return tally.totals()
                .put("skipped", skipped)
                .put("late", reorder.late())
                .mergeIn(tally.breakdown())
                .put("buckets", peaks.report())
                .put("missing_fields", missing.report(configuration))
                .put("notes", notes());
    }

    private JsonArray notes() {
        JsonArray notes = new JsonArray();
        if (reorder.late() > 0) {
            notes.add(reorder.late() + " lines were too far out of order, and count at a later time than their own.");
        }
        if (stretches > 1) {
            notes.add("The log goes back in time, so it was played as " + stretches
                    + " logs, each from empty counters. Give the files oldest first.");
        }
        if (evictions > 0) {
            notes.add(evictions + " keys were evicted at max-keys, as they would be in a gateway with this heap.");
        }
        if (stretches > 0 && !fields.hasFractionsOfSeconds() && peaks.hasWindowOfSeconds()) {
            notes.add("The log's times are whole seconds. Bursts that straddle a second are not seen, so a limit over a"
                    + " second or two may deny more than shown.");
        }
        if (tally.clientsAreApproximate()) {
            notes.add("Very many clients were denied, so the counts by client may be too low.");
        }
        return notes;
    }
}
