package rlgateway.rules.settings;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The fields of the access log. */
public enum LogField implements AccessLogSettings.Part {
    TIME_ISO8601,
    REMOTE_ADDR,
    REQUEST_METHOD,
    REQUEST_URI,
    STATUS,
    BODY_BYTES_SENT,
    WORKER,
    VERDICT,
    OUTCOME,
    LOCATION,
    DENIED_BY,
    SHADOW_DENIED_BY,
    ENGINE_ERROR,
    SERVER_ID,
    ADMISSION_MS,
    UPSTREAM_ADDR,
    UPSTREAM_MS,
    REQUEST_MS,
    GRPC_STATUS,
    REQUEST_ID,
    /** Only in templates. */
    PID;

    public String fieldName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static @Nullable LogField named(String name) {
        String own = name.equals("ratelimitly_verdict") ? VERDICT.fieldName() : name;
        return Arrays.stream(values())
                .filter(field -> field.fieldName().equals(own))
                .findAny()
                .orElse(null);
    }
}
