package rlgateway.client.key;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Objects;

/** A Ratelimitly API key. No method gives its secret away; two keys are equal only if their secrets are too. */
public final class ApiKey {
    private static final int SECRET_SIZE = 32;
    private static final int CLASSIC_SIZE = 60;
    private static final int CURRENT_SIZE = 45;
    /** The longest real key has 112 characters. */
    private static final int LONGEST_TEXT = 256;

    private final Auth auth;
    private final Dialect dialect;
    private final long id;
    private final byte[] secret = new byte[SECRET_SIZE];
    private final Quotas quotas;

    private ApiKey(Auth auth, ByteBuffer payload) {
        this.auth = auth;
        this.dialect = readDialect(payload);
        this.id = payload.getLong();
        payload.get(secret);
        this.quotas =
                dialect == Dialect.CLASSIC ? Quotas.readClassic(payload) : Quotas.unpack(payload.getInt(), dialect);
    }

    /**
     * Reads a key. White space around it and a byte order mark, as files have, are ignored.
     *
     * @throws BadKeyException if it is not a valid {@code rl-aes} or {@code rl-cookie} key
     */
    public static ApiKey parse(String text) {
        String bare = text.replace('\uFEFF', ' ').strip();
        if (bare.isEmpty() || bare.length() > LONGEST_TEXT) {
            throw new BadKeyException(bare.isEmpty() ? "the key is empty" : "this is too long to be one key");
        }
        if (!bare.regionMatches(true, 0, "rl-", 0, 3)) {
            throw new BadKeyException("a key starts with rl-aes1 or rl-cookie1, with no name or quotes before it");
        }
        Bech32 decoded = Bech32.decode(bare);
        return new ApiKey(
                authOf(decoded.prefix()), ByteBuffer.wrap(decoded.payload()).order(ByteOrder.LITTLE_ENDIAN));
    }

    /** The text of a new key that no real service knows, with a random secret and wide quotas, for a stand-in server. */
    public static String synthetic(Auth auth, Dialect dialect, long id) {
        var secret = new byte[SECRET_SIZE];
        new SecureRandom().nextBytes(secret);
        boolean classic = dialect == Dialect.CLASSIC;
        var payload = ByteBuffer.allocate(classic ? CLASSIC_SIZE : CURRENT_SIZE).order(ByteOrder.LITTLE_ENDIAN);
        if (classic) {
            payload.putLong(id)
                    .put(secret)
                    .putInt(1 << 20)
                    .putInt(1 << 10)
                    .putInt(1 << 12)
                    .putInt(1 << 10)
                    .putInt(2000);
        } else {
            payload.put((byte) (dialect == Dialect.CURRENT_1 ? 1 : 2))
                    .putLong(id)
                    .put(secret);
            payload.putInt(20 | 10 << 5 | 12 << 10 | 10 << 15 | 200 << 19 | 31 << 27);
        }
        return new Bech32(auth.prefix(), payload.array()).encode();
    }

    private static Auth authOf(String prefix) {
        return switch (prefix) {
            case "rl-aes" -> Auth.AES;
            case "rl-cookie" -> Auth.COOKIE;
            case "rl-none" ->
                throw new BadKeyException(
                        "an rl-none key authenticates nothing, so anyone could forge a verdict; use an rl-aes key");
            case "rl-secret" ->
                throw new BadKeyException("an rl-secret key is a management credential; use an rl-aes key");
            default -> throw new BadKeyException("a key starts with rl-aes1 or rl-cookie1");
        };
    }

    /** By length first, because a classic payload may begin with 1 or 2 as well. */
    private static Dialect readDialect(ByteBuffer payload) {
        if (payload.remaining() == CLASSIC_SIZE) {
            return Dialect.CLASSIC;
        }
        if (payload.remaining() != CURRENT_SIZE) {
            throw new BadKeyException("the key holds " + payload.remaining() + " bytes; known formats hold 45 or 60");
        }
        int format = payload.get() & 0xFF;
        return switch (format) {
            case 1 -> Dialect.CURRENT_1;
            case 2 -> Dialect.CURRENT_2;
            default ->
                throw new BadKeyException("the key has format " + format + "; this client knows formats 1 and 2");
        };
    }

    /** Guards against deploying another environment's key. */
    public ApiKey requireId(long expected) {
        if (id != expected) {
            throw new BadKeyException("the key's ID is " + idText() + ", not " + Long.toUnsignedString(expected));
        }
        return this;
    }

    /** Guards against a cookie key where traffic must be encrypted. */
    public ApiKey requireAuth(Auth expected) {
        if (auth != expected) {
            throw new BadKeyException("the key's type is " + auth.prefix() + ", not " + expected.prefix());
        }
        return this;
    }

    /** Unsigned, and not secret: it is in the clear in every datagram. */
    public long id() {
        return id;
    }

    public String idText() {
        return Long.toUnsignedString(id);
    }

    public Auth auth() {
        return auth;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Quotas quotas() {
        return quotas;
    }

    /** The DNS domain under which the service publishes this key's servers. */
    public String defaultTenant() {
        return "c-" + idText() + ".p0.ratelimitly.com";
    }

    /** A new authenticator, for one thread. */
    public Authenticator newAuthenticator() {
        return auth == Auth.AES ? new AesAuthenticator(secret) : new CookieAuthenticator(secret);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ApiKey key
                && id == key.id
                && auth == key.auth
                && dialect == key.dialect
                && quotas.equals(key.quotas)
                && MessageDigest.isEqual(secret, key.secret);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, auth, dialect);
    }

    @Override
    public String toString() {
        return auth.prefix() + " key " + idText() + " (" + dialect + ")";
    }
}
