package rlgateway.app;

import java.util.List;
import java.util.Map;
import rlgateway.proxy.Setup;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.settings.Configuration;

/**
 * One configuration, with all that serves it.
 *
 * @param setups one for each worker
 * @param upstreams by name
 */
public record Deployment(Configuration configuration, List<Setup> setups, Map<String, Servers> upstreams) {}
