package rlgateway.proxy.headers;

import io.netty.handler.codec.DateFormatter;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Date;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Decision;
import rlgateway.rules.Cors;
import rlgateway.rules.Location;
import rlgateway.rules.Presentation;

/** Adds what the gateway has to say to every response, forwarded or its own. One for each worker. */
public final class ResponseHeaders {
    private long second;
    private CharSequence date = "";

    /**
     * @param inbound null for a request that could not be read
     * @param decision null for a request that did not reach admission
     */
    public void complete(MultiMap headers, String requestId, @Nullable Inbound inbound, @Nullable Decision decision) {
        if (!headers.contains(HttpHeaders.DATE)) {
            headers.add(HttpHeaders.DATE, date());
        }
        if (!headers.contains(UpstreamHeaders.REQUEST_ID)) {
            headers.add(UpstreamHeaders.REQUEST_ID, requestId);
        }
        Location location = inbound == null ? null : inbound.request().location();
        if (inbound == null || location == null) {
            return;
        }
        Presentation presentation = location.presentation();
        if (decision != null) {
            RateLimitFields.write(presentation.rateLimitHeaders(), decision.rates(), headers);
        }
        Cors cors = presentation.cors();
        if (cors != null) {
            CorsHeaders.write(cors, location.isPreflight(inbound.request()), inbound.headers(), headers);
        }
        HeaderSettings.apply(presentation.responseHeaders(), inbound.request(), headers);
    }

    @SuppressWarnings("JavaUtilDate") // Netty's formatter takes nothing else.
    private CharSequence date() {
        long now = System.currentTimeMillis();
        if (now / 1000 != second) {
            second = now / 1000;
            date = HttpHeaders.createOptimized(DateFormatter.format(new Date(now)));
        }
        return date;
    }
}
