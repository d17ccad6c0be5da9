package rlgateway.engine.redis;

import java.nio.DoubleBuffer;
import rlgateway.engine.redis.net.Fault;

/** A piece of work for the script, all of whose keys lie in one lane. It ends in one call of answered or failed. */
interface Operation {
    /** Adds its instructions. It may be asked again, if a call that did not run is split. */
    void write(Call call);

    /**
     * Takes its own numbers from the reply, all of them before it tells anyone else.
     *
     * @param now when the script ran, in microseconds on the store's clock
     */
    default void answered(long now, DoubleBuffer reply) {}

    /** The script may or may not have run. */
    default void failed(Fault fault) {}
}
