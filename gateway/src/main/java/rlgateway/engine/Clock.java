package rlgateway.engine;

/** Monotonic time. */
@FunctionalInterface
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long epochMillis() {
            return System.currentTimeMillis();
        }
    };

    long nanos();

    /** The time that other machines roughly agree on. It may jump, so it measures nothing. */
    default long epochMillis() {
        return nanos() / 1_000_000;
    }
}
