package meter

import "testing"

func TestARoomHandsOutSeparateMemoryAndStaysSmall(t *testing.T) {
	var room Room
	var lists [][]Point
	for i, count := range []int{3, maxRoomItems - 1, 2, maxRoomItems + 1, maxRoomItems, 5} {
		list := room.Points(count)[:count]
		for j := range list {
			list[j].Rank = int32(i)
		}
		lists = append(lists, list)
		if cap(room.points) > maxRoomItems {
			t.Fatalf("it keeps %d points", cap(room.points))
		}
	}
	for i, list := range lists {
		if list[0].Rank != int32(i) || list[len(list)-1].Rank != int32(i) {
			t.Errorf("list %d was overwritten", i)
		}
	}
}
