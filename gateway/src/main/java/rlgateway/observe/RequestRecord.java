package rlgateway.observe;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Outcome;
import rlgateway.rules.Request;

/** What is known of one exchange. The proxy fills it in as it goes; a time that does not apply stays negative. */
public final class RequestRecord {
    public int worker;
    public long endEpochMillis;
    public String remoteAddress = "";

    /** The method and target as octets, and {@code HTTP/1.1} or the like; empty if no request line could be read. */
    public String method = "";

    public String target = "";
    public String protocol = "";
    public Iterable<Map.Entry<String, String>> headers = List.of();

    /** Null if the request was refused before it could be read. Its location is null if none matched. */
    public @Nullable Request request;

    public @Nullable String requestId;
    public int status;
    public long bodyBytesSent;
    public Outcome outcome = Outcome.REFUSED;
    public @Nullable String verdict;
    public List<String> deniedBy = List.of();
    public List<String> shadowDeniedBy = List.of();
    public @Nullable String engineError;
    public @Nullable String serverId;
    public @Nullable String upstreamAddress;
    public @Nullable String grpcStatus;
    public long admissionNanos = -1;
    public long upstreamNanos = -1;
    public long requestNanos = -1;
}
