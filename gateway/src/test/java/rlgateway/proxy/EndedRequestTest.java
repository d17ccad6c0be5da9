package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import rlgateway.testing.Backend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;

class EndedRequestTest {
    @Test
    void anHttp2RequestThatEndsBeforeItsUpstreamIsConnectedIsForwarded() throws Exception {
        try (var backend = new Backend(Backend::echo);
                var gateway = RunningGateway.start("locations = [{ upstream = \"" + backend.url() + "\" }]")) {
            String url = gateway.url("/");

            assertThat(Tool.run("curl", "-sf", "--noproxy", "*", "--http2-prior-knowledge", url))
                    .contains("\"method\":\"GET\"");
            assertThat(Tool.run("curl", "-sf", "--noproxy", "*", "--http2-prior-knowledge", "-d", "short", url))
                    .contains("\"body\":\"short\"");
        }
    }
}
