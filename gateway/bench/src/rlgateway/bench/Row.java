package rlgateway.bench;

import java.io.IOException;
import java.util.List;

/** One line of the report. */
sealed interface Row {
    String name();

    List<Work> works();

    /** CPU per request of one work beside another's. {@code target} is empty where there is none. */
    record Ratio(String name, String title, Work ours, String besideTitle, Work beside, String target) implements Row {
        @Override
        public List<Work> works() {
            return List.of(ours, beside);
        }
    }

    /** One figure, read after {@code works} have had all their rounds. */
    record Figure(String name, String title, List<Work> works, Reading reading, String target) implements Row {}

    interface Reading {
        String read(Session session) throws IOException, InterruptedException;
    }
}
