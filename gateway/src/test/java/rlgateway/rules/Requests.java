package rlgateway.rules;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Requests from 192.0.2.1, and locations with no more than a selector. */
final class Requests {
    private Requests() {}

    static Request of(String method, String host, String target, String... headers) throws Refusal {
        return new Request(
                method,
                "http",
                host,
                Target.parse(target),
                Stream.of(headers)
                        .map(line -> line.split(":", 2))
                        .map(parts -> Map.entry(parts[0], parts[1]))
                        .toList(),
                IpAddress.parse("192.0.2.1"),
                new ClientAddressing(Networks.of(List.of()), "X-Forwarded-For", 64));
    }

    static Location location(String name, Selector selector, boolean restricts) {
        Reply reply = new Reply(restricts ? 403 : 200, List.of(), null);
        return new Location(
                name,
                name,
                selector,
                Access.OPEN,
                new Protection(List.of(), List.of(), List.of(), null, Protection.Fail.OPEN, 429, 1),
                new Action.Respond(reply),
                new Presentation(Presentation.RateLimitHeaders.OFF, reply, List.of(), null));
    }
}
