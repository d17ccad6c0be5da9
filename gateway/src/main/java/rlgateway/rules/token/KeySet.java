package rlgateway.rules.token;

import com.fasterxml.jackson.core.JsonParseException;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The signing keys of a JWKS. Immutable, and safe for any thread. */
public final class KeySet {
    public static final KeySet EMPTY = new KeySet(Set.of(), List.of());

    /** A token without a key ID is tried against every key, so their number bounds what one token can cost. */
    private static final int MAX_KEYS = 100;

    private static final String EXPECTED = "; it must be a JSON Web Key Set, such as {\"keys\": [{\"kty\": ...}]}";

    private final Set<SigningKey> keys;
    private final List<String> skipped;

    private KeySet(Set<SigningKey> keys, List<String> skipped) {
        this.keys = keys;
        this.skipped = List.copyOf(skipped);
    }

    /**
     * Reads the operator's own file, which may hold shared secrets.
     *
     * @throws BadKeysException unless it has a usable key; the message says what is wrong and how to mend it
     */
    public static KeySet ofFile(String json) {
        KeySet set = parse(json, true);
        if (set.keys.isEmpty()) {
            String why = set.skipped.isEmpty() ? "" : " (" + String.join(", ", set.skipped) + ")";
            throw new BadKeysException("has no usable signing key" + why + "; add the issuer's public key");
        }
        return set;
    }

    /**
     * Reads what an issuer publishes. It may be empty, since that is how an issuer withdraws its only key.
     *
     * @throws BadKeysException if it is no key set at all
     */
    public static KeySet ofPublished(String json) {
        return parse(json, false);
    }

    private static KeySet parse(String json, boolean secretsAllowed) {
        JsonArray entries = entries(json);
        if (entries.size() > MAX_KEYS) {
            throw new BadKeysException("has " + entries.size() + " keys; keep at most " + MAX_KEYS);
        }
        Set<SigningKey> keys = new LinkedHashSet<>();
        List<String> skipped = new ArrayList<>();
        for (int index = 0; index < entries.size(); index++) {
            try {
                JsonObject jwk = entries.getJsonObject(index);
                if (isForSignatures(jwk)) {
                    keys.addAll(SigningKey.of(jwk, secretsAllowed));
                }
            } catch (RuntimeException unusable) {
                // The library's own messages may quote the key.
                String why = unusable instanceof BadKeysException ? unusable.getMessage() : "is malformed";
                skipped.add("key " + (index + 1) + " " + why);
            }
        }
        return new KeySet(keys, skipped);
    }

    private static JsonArray entries(String json) {
        JsonObject root;
        try {
            root = new JsonObject(json.startsWith("\uFEFF") ? json.substring(1) : json);
        } catch (DecodeException e) {
            String place = e.getCause() instanceof JsonParseException syntax
                    ? " (see its line " + syntax.getLocation().getLineNr() + ")"
                    : "";
            String what = json.contains("-----BEGIN") ? "is PEM" : "is not a JSON object" + place;
            throw new BadKeysException(what + EXPECTED);
        }
        if (root.getValue("keys") instanceof JsonArray entries) {
            return entries;
        }
        if (root.containsKey("kty")) {
            return JsonArray.of(root);
        }
        throw new BadKeysException(
                root.containsKey("jwks_uri")
                        ? "is an OpenID discovery document; use the address in its \"jwks_uri\""
                        : "has no \"keys\" list" + EXPECTED);
    }

    private static boolean isForSignatures(JsonObject jwk) {
        JsonArray operations = jwk.getJsonArray("key_ops");
        return jwk.getString("use", "sig").equals("sig") && (operations == null || operations.contains("verify"));
    }

    /** Why each signing key that was left out could not be used, such as "key 2 is shorter than 2048 bits". */
    public List<String> skipped() {
        return skipped;
    }

    public boolean contains(SigningKey key) {
        return keys.contains(key);
    }

    public boolean hasSameKeys(KeySet other) {
        return keys.equals(other.keys);
    }

    /** Whether a key has the token's ID and algorithm. This is cheap. */
    public boolean hasKeyFor(Token token) {
        return keys.stream().anyMatch(key -> key.mayHaveSigned(token));
    }

    /** The key that signed the token, if one did. This can take milliseconds, so it is not for an event loop. */
    public @Nullable SigningKey signerOf(Token token) {
        return keys.stream()
                .filter(key -> key.mayHaveSigned(token) && key.signed(token))
                .findFirst()
                .orElse(null);
    }
}
