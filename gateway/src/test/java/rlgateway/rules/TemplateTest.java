package rlgateway.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
    private static Template template(String text) {
        return Template.parse(text, Variable::builtIn);
    }

    private static Request get(String target, String... headers) throws Refusal {
        return Requests.of("GET", "example.test", target, headers);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "$request_method ${scheme}s $host$uri|GET https example.test/a/b",
                "$arg_q|x y/",
                "$http_x_api_key|k",
                "${cookie_s-id}|a b",
                "$bearer_token|t",
                "[$jwt_sub$http_absent]|[]",
                "$$5, $5 and $|$5, $5 and $"
            })
    void rendersTheRequestsVariables(String text, String rendered) throws Refusal {
        Request request =
                get("/A//b?Q=x+y%2F", "X_Api-KEY: k", "Cookie: z=1; s-id=\"a%20b\"", "Authorization: bearer  t");

        assertThat(template(text).render(request)).isEqualTo(rendered);
    }

    @Test
    void spellingsOfOneClientAreOneKey() throws Refusal {
        Template key = template("$http_authorization $request_uri");

        assertThat(key.key(get("/a?x=1", "Authorization: Bearer t")))
                .isEqualTo(key.key(get("//%41/?x=%31", "authorization: BEARER   t ")));
    }

    @Test
    void valuesSplitOtherwiseAreAnotherKey() throws Refusal {
        Template key = template("$http_a$http_b");

        assertThat(key.key(get("/", "a:xy", "b:z"))).isNotEqualTo(key.key(get("/", "a:x", "b:yz")));
    }

    @Test
    void aKeyIsMissingOnlyIfAllItsVariablesAreEmpty() throws Refusal {
        assertThat(template("user:$http_a").key(get("/", "a: "))).isNull();
        assertThat(template("$http_a/$http_b").key(get("/", "b:1")).values()).containsExactly("", "1");
        assertThat(template("all").key(get("/")).values()).containsExactly("all");
        assertThat(Key.addressOf(get("/"))).isNotEqualTo(template("$http_a").key(get("/", "a:192.0.2.1")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"$http_x_k", "$arg_k", "$cookie_k"})
    void aValueRepeatedOtherwiseIsRefused(String text) throws Refusal {
        Request same = get("/?k=1&k=%31", "X-K:1", "x-k: 1", "Cookie:k=1; k=1");
        Request differing = get("/?k=1&%4B=2", "X-K:1", "X_K:2", "Cookie:k=1", "Cookie:k=2");
        template(text).key(same);
        template(text).key(differing);

        same.refuseIfAmbiguous();
        assertThat(catchThrowableOfType(Refusal.class, differing::refuseIfAmbiguous)
                        .status())
                .isEqualTo(400);
    }
}
