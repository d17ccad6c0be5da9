package rlgateway.admission;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Events;
import rlgateway.rules.settings.EngineSettings;

/** A process on a virtual clock, with one worker on the local engine and one on a remote engine. */
class OnVirtualTime {
    static final Duration SECOND = Duration.ofSeconds(1);
    static final Duration HOUR = Duration.ofHours(1);
    static final EngineSettings.Breaker BREAKER = new EngineSettings.Breaker(10, Duration.ofMillis(250));

    final VirtualScheduler time = new VirtualScheduler();
    final List<String> events = new ArrayList<>();
    final LocalEngine local = new LocalEngine(time, Events.NONE);
    final LocalEngine store = new LocalEngine(time, Events.NONE);
    final DistantEngine remote = new DistantEngine(store, time);
    final SharedAdmission shared = new SharedAdmission(local, time, (level, name, fields) -> events.add(name));
    final Admission alone = new Admission(shared, time, null);
    final Admission sharing;

    record Elsewhere(String type) implements EngineSettings.Store {}

    OnVirtualTime() {
        configure("first", BREAKER);
        sharing = new Admission(shared, time, remote);
    }

    final void configure(String store, EngineSettings.Breaker breaker) {
        shared.configure(new EngineSettings(new Elsewhere(store), Optional.empty(), breaker));
    }

    final Exchange begin(Admission admission, Rules rules) {
        return new Exchange(admission, rules.request("ann"));
    }

    /** Waits for the decision, and leaves the exchange open. */
    final Exchange ask(Admission admission, Rules rules) {
        Exchange exchange = begin(admission, rules);
        while (exchange.decision == null && exchange.fault == null) {
            pass(1);
        }
        return exchange;
    }

    /** How many of these requests, one after the other, proceed. */
    final int passing(int requests, Admission admission, Rules rules) {
        int passed = 0;
        for (int request = 0; request < requests; request++) {
            passed += ask(admission, rules).finish().proceeds() ? 1 : 0;
        }
        return passed;
    }

    final void pass(long millis) {
        time.advance(Duration.ofMillis(millis));
    }
}
