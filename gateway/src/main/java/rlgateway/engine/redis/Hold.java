package rlgateway.engine.redis;

import java.nio.DoubleBuffer;
import rlgateway.engine.Standing;

/** One claim of one request: how to ask for it, what the script said, and how to give back what it took. */
interface Hold {
    int lane();

    /** @param more 1 if another claim of the request follows in this call, else 0 */
    void write(Call call, int more);

    void read(long now, DoubleBuffer reply);

    /** False until the reply has been read. */
    boolean denied();

    /** @param allowed the whole request is, so the claim counts as taken */
    Standing standing(boolean allowed);

    /** The script has taken it. */
    default void taken() {}

    /** Gives back tokens or a probe that were taken. */
    default void undo() {}

    /** Gives back a slot that was, or may have been, taken. */
    default void release() {}
}
