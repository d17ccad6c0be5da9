package rlgateway.engine;

/** Something that has been started and may be called off. Cancelling it late, or twice, does nothing. */
@FunctionalInterface
public interface Cancellable {
    Cancellable DONE = () -> {};

    void cancel();
}
