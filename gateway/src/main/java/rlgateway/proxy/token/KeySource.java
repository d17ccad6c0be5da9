package rlgateway.proxy.token;

import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.token.KeySet;

/** Where signing keys come from. Any thread may call it, and its futures never fail. */
interface KeySource {
    KeySet current();

    /** Completes when the first attempt to get keys has ended. */
    default Future<Void> ready() {
        return Future.succeededFuture();
    }

    /** Looks for new keys, since a token named an unknown one. Null if there is nothing worth waiting for. */
    default @Nullable Future<Void> lookAgain() {
        return null;
    }

    default void close() {}
}
