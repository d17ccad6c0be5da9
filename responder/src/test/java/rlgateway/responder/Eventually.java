package rlgateway.responder;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

public final class Eventually {
    private Eventually() {}

    /** Repeats assertions until they hold, for as long as a busy machine might need. */
    public static void eventually(Runnable assertions) {
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() - deadline > 0) {
                    throw notYet;
                }
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
    }
}
