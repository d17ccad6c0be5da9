package rlgateway.proxy;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Admission;
import rlgateway.observe.RequestObserver;
import rlgateway.proxy.token.TokenVerifier;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.settings.Configuration;

/**
 * Everything that one worker needs to serve one configuration.
 *
 * @param upstreams by name
 * @param unused runs on the worker once this setup has been replaced and its last request has ended
 */
public record Setup(
        Configuration configuration,
        Admission admission,
        @Nullable TokenVerifier tokens,
        Map<String, Servers> upstreams,
        RequestObserver observer,
        Runnable unused) {}
