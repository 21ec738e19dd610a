"""A recurrent model through the state saver."""

import feedline
import numpy as np
import torch


def test_a_gru_trained_in_segments_gives_the_same_outputs_on_whole_sequences(watch):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    gru, head = torch.nn.GRU(6, 16, batch_first=True), torch.nn.Linear(16, len(watch.labels))
    optimizer = torch.optim.Adam([*gru.parameters(), *head.parameters()], lr=0.02)

    def in_segments(sequences):
        initial = np.zeros(16, np.float32)
        for batch in feedline.Segments(sequences, unroll=32, batch_size=12, initial_state=initial):
            hidden, state = gru(torch.from_numpy(batch["x"]), torch.from_numpy(batch.state)[None])
            batch.save(state[0].detach().numpy())
            yield batch, head(hidden)

    losses = []
    for epoch in range(3):
        for batch, scores in in_segments(watch.sequences("train", seed=epoch)):
            # PyTorch 2.0 takes a NumPy mask of under 32 rows for an index of each axis.
            mask, labels = torch.from_numpy(batch.mask), torch.from_numpy(batch["label"])
            loss = torch.nn.functional.cross_entropy(scores[mask], labels[mask])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    assert np.mean(losses[-32:]) < np.mean(losses[:32])

    # Unequal lengths make sequences change rows.
    whole = {one.key: one.steps["x"][: 500 - 23 * n] for n, one in enumerate(watch.sequences())}
    pieces = {key: [] for key in whole}
    with torch.no_grad():
        for batch, scores in in_segments(whole):
            for key, row, length in zip(batch.sequence_keys, scores, batch.lengths, strict=True):
                pieces[key].append(row[:length])
        for key, steps in whole.items():
            expected = head(gru(torch.from_numpy(steps))[0])
            torch.testing.assert_close(torch.cat(pieces[key]), expected, atol=1e-4, rtol=0)
