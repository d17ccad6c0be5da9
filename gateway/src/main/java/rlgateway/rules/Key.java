package rlgateway.rules;

import java.util.List;

/**
 * Whom a bucket counts a request against. It may hold a credential.
 *
 * @param values the whole text of a key with at most one variable; otherwise each variable's value, kept apart so that
 *     different splits never share a counter
 * @param byAddress the key's variables were all empty and the client address stands in, in a namespace of its own
 */
public record Key(List<String> values, boolean byAddress) {
    public static Key addressOf(Request request) {
        return new Key(List.of(request.clientKey()), true);
    }

    @Override
    public String toString() {
        return "Key[hidden]";
    }
}
