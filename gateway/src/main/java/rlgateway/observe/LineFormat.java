package rlgateway.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Location;
import rlgateway.rules.settings.AccessLogSettings.Format;
import rlgateway.rules.settings.AccessLogSettings.OfRequest;
import rlgateway.rules.settings.AccessLogSettings.Part;
import rlgateway.rules.settings.LogField;

/** Turns one worker's exchanges into lines of the access log. */
final class LineFormat {
    private static final byte[] DASH = utf8("-");
    private static final byte[] NULL = utf8("null");
    private static final byte[] BEFORE_TIME = utf8(" - - [");
    private static final byte[] BEFORE_REQUEST = utf8("] \"");

    private final Timestamps times = new Timestamps();
    private final LineBuffer line = new LineBuffer();
    private final boolean combined;
    private final Column[] columns;
    private final Escape escape;
    private final byte[] ending;

    /** A value and the text before it. */
    private static final class Column {
        final byte[] prefix;
        final Part part;
        /** What stands for no value; null leaves the column out. */
        final byte @Nullable [] absent;

        Column(String prefix, Part part, byte @Nullable [] absent) {
            this.prefix = utf8(prefix);
            this.part = part;
            this.absent = absent;
        }
    }

    LineFormat(Format format) {
        combined = format instanceof Format.Text;
        if (format instanceof Format.Custom custom) {
            List<String> literals = custom.literals();
            columns = new Column[custom.parts().size()];
            Arrays.setAll(
                    columns, at -> new Column(literals.get(at), custom.parts().get(at), DASH));
            // nginx's \xHH is not JSON, so one quote from a client would break a template that is.
            escape = literals.get(0).stripLeading().startsWith("{") ? Escape.JSON_INSIDE : Escape.NGINX;
            ending = utf8(literals.get(columns.length) + "\n");
        } else {
            columns = combined ? afterCombined() : jsonMembers();
            escape = combined ? Escape.WORD : Escape.JSON_STRING;
            ending = utf8(combined ? "\n" : "}\n");
        }
    }

    private static Column[] afterCombined() {
        // The time comes again because the combined format's seconds are too coarse to replay a limit per second.
        return Stream.concat(
                        EnumSet.range(LogField.WORKER, LogField.REQUEST_ID).stream(), Stream.of(LogField.TIME_ISO8601))
                .map(field -> field == LogField.VERDICT
                        ? new Column(" rl_verdict=", field, DASH)
                        : new Column(" " + field.fieldName() + "=", field, null))
                .toArray(Column[]::new);
    }

    private static Column[] jsonMembers() {
        return EnumSet.complementOf(EnumSet.of(LogField.PID)).stream()
                .map(field -> new Column(
                        (field == LogField.TIME_ISO8601 ? "{\"" : ",\"") + field.fieldName() + "\":", field, NULL))
                .toArray(Column[]::new);
    }

    /** The line with its line feed, valid until the next call. */
    LineBuffer format(RequestRecord record) {
        line.cutTo(0);
        if (combined) {
            putCombined(record);
        }
        for (Column column : columns) {
            int start = line.length();
            line.put(column.prefix);
            if (!put(column.part, record)) {
                if (column.absent == null) {
                    line.cutTo(start);
                } else {
                    line.put(column.absent);
                }
            }
        }
        line.put(ending);
        return line;
    }

    private void putCombined(RequestRecord record) {
        putOrDash(record.remoteAddress);
        line.put(BEFORE_TIME);
        times.commonLog(record.endEpochMillis, line);
        line.put(BEFORE_REQUEST);
        putOrDash(record.method);
        if (!record.method.isEmpty()) {
            line.put(' ');
            line.octets(record.target, Escape.NGINX);
            line.put(' ');
            line.octets(record.protocol, Escape.NGINX);
        }
        line.put('"');
        line.put(' ');
        line.number(record.status);
        line.put(' ');
        line.number(record.bodyBytesSent);

        String referer = "";
        String agent = "";
        for (Map.Entry<String, String> header : record.headers) {
            String name = header.getKey();
            if (agent.isEmpty() && name.equalsIgnoreCase("User-Agent")) {
                agent = header.getValue();
            } else if (referer.isEmpty() && name.equalsIgnoreCase("Referer")) {
                referer = header.getValue();
            }
        }
        putQuoted(referer);
        putQuoted(agent);
    }

    private void putQuoted(String octets) {
        line.put(' ');
        line.put('"');
        putOrDash(octets);
        line.put('"');
    }

    private void putOrDash(String octets) {
        line.octets(octets.isEmpty() ? "-" : octets, Escape.NGINX);
    }

    /** Like each method below, answers whether there was a value to write. */
    private boolean put(Part part, RequestRecord record) {
        if (part instanceof OfRequest ofRequest) {
            return record.request != null && text(ofRequest.variable().value(record.request));
        }
        return switch ((LogField) part) {
            case TIME_ISO8601 -> time(record.endEpochMillis);
            case REMOTE_ADDR -> text(record.remoteAddress);
            case REQUEST_METHOD -> octets(record.method);
            case REQUEST_URI -> octets(record.target);
            case STATUS -> number(record.status);
            case BODY_BYTES_SENT -> number(record.bodyBytesSent);
            case WORKER -> number(record.worker);
            case VERDICT -> text(record.verdict);
            case OUTCOME -> text(record.outcome.label());
            case LOCATION -> name(record.request == null ? null : record.request.location());
            case DENIED_BY -> names(record.deniedBy);
            case SHADOW_DENIED_BY -> names(record.shadowDeniedBy);
            case ENGINE_ERROR -> text(record.engineError);
            case SERVER_ID -> text(record.serverId);
            case ADMISSION_MS -> millis(record.admissionNanos);
            case UPSTREAM_ADDR -> text(record.upstreamAddress);
            case UPSTREAM_MS -> millis(record.upstreamNanos);
            case REQUEST_MS -> millis(record.requestNanos);
            case GRPC_STATUS -> octets(record.grpcStatus);
            case REQUEST_ID -> octets(record.requestId);
            case PID -> number(ProcessHandle.current().pid());
        };
    }

    private boolean time(long epochMillis) {
        if (escape == Escape.JSON_STRING) {
            line.put('"');
        }
        times.iso8601(epochMillis, line);
        if (escape == Escape.JSON_STRING) {
            line.put('"');
        }
        return true;
    }

    private boolean name(@Nullable Location location) {
        return location != null && text(location.name());
    }

    private boolean names(List<String> rules) {
        return !rules.isEmpty() && text(rules.size() == 1 ? rules.get(0) : String.join(",", rules));
    }

    private boolean text(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return false;
        }
        line.text(text, escape);
        return true;
    }

    private boolean octets(@Nullable String octets) {
        if (octets == null || octets.isEmpty()) {
            return false;
        }
        line.octets(octets, escape);
        return true;
    }

    private boolean number(long value) {
        if (value >= 0) {
            line.number(value);
        }
        return value >= 0;
    }

    private boolean millis(long nanos) {
        if (nanos >= 0) {
            line.millis(nanos);
        }
        return nanos >= 0;
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
