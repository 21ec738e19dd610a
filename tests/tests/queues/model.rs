//! Random calls on every kind of queue and storage, against a plain vector.

use std::collections::VecDeque;
use std::rc::Rc;

use feedline::buffer::{Buffer, Heap};
use feedline::queue::{self, ByteFifo, Fifo, PopError, PushBytesError, PushError};
use feedline::queue::{Queue, ShuffleQueue};
use feedline::structure::{Element, ElementView, Encoded, Spec, spec};
use feedline::tensor::Dense;
use feedline_tests::seeded;
use rand::{Rng, RngExt};
use rand_xoshiro::Xoshiro256PlusPlus;

struct Model {
    items: Vec<u32>,
    capacity: usize,
    min: usize,
    closed: bool,
    rng: Option<Xoshiro256PlusPlus>,
}

impl Model {
    fn push(&mut self, item: u32) -> Result<(), PushError<u32>> {
        match (self.closed, self.items.len() == self.capacity) {
            (true, _) => return Err(PushError::Closed(item)),
            (_, true) => return Err(PushError::Full(item)),
            _ => self.items.push(item),
        }
        Ok(())
    }

    fn pop(&mut self, mut count: usize, up_to: bool) -> Result<Vec<u32>, PopError> {
        let (len, most) = (self.items.len(), self.capacity - self.min);
        if self.closed && count > len {
            if !up_to || len == 0 {
                return Err(PopError::Closed { left: len });
            }
            count = len;
        } else if !self.closed && count > most {
            return Err(PopError::TooLarge { count, most });
        } else if !self.closed && count > 0 && len < count + self.min {
            return Err(PopError::NotYet { ready: len.saturating_sub(self.min) });
        }
        let one = |_| match &mut self.rng {
            Some(rng) => self.items.swap_remove(rng.next_u32() as usize % self.items.len()),
            None => self.items.remove(0),
        };
        Ok((0..count).map(one).collect())
    }
}

fn check(mut queue: impl Queue<u32>, seed: u64, rng: Option<Xoshiro256PlusPlus>) {
    let (capacity, min) = (queue.capacity(), queue.min_after_pop());
    let mut model = Model { items: Vec::new(), capacity, min, closed: false, rng };
    let mut dice = seeded(seed);
    for step in 0..200 {
        let (item, count) = (step * 100, dice.random_range(0..=capacity + 1));
        match dice.random_range(0..200) {
            0..60 => assert_eq!(queue.push(item), model.push(item)),
            60..100 => {
                let mut items = item..item + count as u32;
                let refused = items.clone().find_map(|item| model.push(item).err());
                assert_eq!(queue.push_many(&mut items).is_err(), refused.is_some());
                assert_eq!(items.next(), refused.map(PushError::into_item));
            }
            100..140 => assert_eq!(queue.pop().map(|item| vec![item]), model.pop(1, false)),
            140..170 => {
                assert_eq!(queue.pop_exact(count).map(Vec::from_iter), model.pop(count, false))
            }
            170..197 => {
                assert_eq!(queue.pop_up_to(count).map(Vec::from_iter), model.pop(count, true))
            }
            197 | 198 => assert_eq!(queue.clear(), std::mem::take(&mut model.items).len()),
            _ => (_, model.closed) = (queue.close(), true),
        }
        assert_eq!((queue.len(), queue.is_closed()), (model.items.len(), model.closed));
    }
}

#[test]
fn queues_agree_with_the_model_on_every_storage() {
    for seed in 0..120 {
        let capacity = seed as usize % 12 + 1;
        check(Fifo::new(&mut vec![0u32; capacity][..]), seed, None);
        check(Fifo::new([None; 5]), seed, None);
        check(Fifo::new(heapless::Vec::<u32, 7>::new()), seed, None);
        check(queue::fifo(capacity), seed, None);

        let (min, rng) = (seed as usize / 12 % capacity, seeded(!seed));
        let heap = Heap::<Option<u32>>::with_limit(capacity);
        check(ShuffleQueue::new(heap, min, rng.clone()).unwrap(), seed, Some(rng.clone()));
        check(ShuffleQueue::new([0u32; 12], min, rng.clone()).unwrap(), seed, Some(rng));
    }
}

#[test]
fn items_not_taken_stay_and_each_is_dropped_once() {
    let item = Rc::new(());
    let mut queue = Fifo::new([const { None }; 4]);
    queue.push_many(&mut std::iter::repeat_n(item.clone(), 4)).unwrap();
    drop(queue.pop_exact(3).unwrap().next());
    assert_eq!((queue.len(), Rc::strong_count(&item)), (3, 4));
    assert_eq!((queue.clear(), Rc::strong_count(&item)), (3, 1));
}

/// `limit` is the buffer's size in bytes.
fn check_bytes<B: Buffer<Item: bytemuck::Pod>>(buffer: B, limit: usize, seed: u64) {
    let word = size_of::<B::Item>();
    let stored = |len: usize| 4usize.next_multiple_of(word) + len.next_multiple_of(word);
    let (mut queue, mut model, mut dice) = (ByteFifo::new(buffer), VecDeque::new(), seeded(seed));
    let mut longest = 0;
    for _ in 0..300 {
        if dice.random_bool(0.45) {
            assert!(queue.peek().is_none_or(|bytes| bytes.as_ptr().addr() % word == 0));
            assert_eq!(queue.pop().ok().map(<[u8]>::to_vec), model.pop_front());
            continue;
        }
        if dice.random_bool(0.05) {
            let (count, ready) = (dice.random_range(0..5), model.len());
            match queue.pop_exact(count) {
                Ok(popped) => assert!(Vec::from_iter(popped).into_iter().eq(model.drain(..count))),
                Err(error) => assert!(count > ready && error == PopError::NotYet { ready }),
            }
        }
        let len = if dice.random_bool(0.05) { 90..100 } else { 0..20 };
        let element: Vec<u8> = (0..dice.random_range(len)).map(|_| dice.random()).collect();
        let needed = stored(element.len());
        let held: usize = model.iter().map(|element: &Vec<u8>| stored(element.len())).sum();
        longest = needed.max(longest);
        match queue.push(&element) {
            Ok(()) => model.push_back(element),
            // No more than one element's room is lost at the wrap.
            Err(PushBytesError::Full) => assert!(held > 0 && held + needed + longest > limit),
            Err(PushBytesError::TooLarge(error)) => {
                assert!(needed > limit && error.needed == needed)
            }
            Err(error) => panic!("{error}"),
        }
        assert_eq!(queue.len(), model.len());
    }
    queue.close();
    assert_eq!(queue.push(&[]), Err(PushBytesError::Closed));
    model.iter().for_each(|element| assert_eq!(queue.pop().unwrap(), element));
    assert_eq!(queue.pop(), Err(PopError::Closed { left: 0 }));
}

#[test]
fn byte_queues_agree_with_the_model_on_every_storage() {
    for seed in 0..60 {
        check_bytes([0u8; 97], 97, seed);
        check_bytes([0u64; 13], 104, seed);
        check_bytes(Heap::<u32>::with_limit(50), 200, seed);
        check_bytes(Heap::<u8>::new(), usize::MAX, seed);
    }
}

#[test]
fn an_element_that_fails_to_be_written_is_not_added() {
    let mut queue = ByteFifo::new([0u8; 16]);
    assert_eq!(queue.push_with(3, |_| Err(PushBytesError::Full)), Err(PushBytesError::Full));
    assert_eq!(queue.pop(), Err(PopError::NotYet { ready: 0 }));
    let huge = queue.push_with(usize::MAX, |_| Ok(()));
    assert!(matches!(huge, Err(PushBytesError::TooLarge(_))));
}

#[test]
fn a_byte_queue_takes_as_many_as_fit_and_refuses_a_batch_that_never_can() {
    let (mut queue, mut words) = (ByteFifo::new([0u8; 12]), &["to", "be", "or"][..]);
    assert_eq!((queue.push_many(&mut words), words), (Err(PushBytesError::Full), &["or"][..]));
    assert_eq!(queue.pop_up_to(4).err(), Some(PopError::TooLarge { count: 4, most: 3 }));
    assert_eq!(queue.pop_exact(2).unwrap().next(), Some(&b"to"[..]));
    assert_eq!((queue.clear(), queue.push_many(&mut words)), (1, Ok(())));
    assert_eq!(queue.pop(), Ok(&b"or"[..]));
}

#[test]
fn encoded_elements_are_read_where_they_lie_across_the_wrap() {
    const SPEC: Spec = spec!(dict { ids: i64[?] });
    let ids = |number: i64| Vec::from_iter(0..number % 5);
    let mut queue = ByteFifo::new([0u64; 23]);
    for number in 0..50 {
        let (new, old) = (ids(number), ids(number - 1));
        let components = [Dense::vector(&new[..]).into()];
        queue.push_encoded(&ElementView::new(SPEC, &components).unwrap()).unwrap();
        if number > 0 {
            let element = Encoded::new(SPEC, queue.pop().unwrap()).unwrap();
            assert_eq!(element.field("ids"), Some(Dense::vector(&old[..]).into()));
        }
    }
}
